/* Matrix products, in their plain, fused and quantized forms. */
#include "rule/cost.h"
#include "rule/operands.h"

static sd_shape matrix_input(sd_node *n, int index)
{
    return input_ranked(n, index, 1, SD_MAX_RANK);
}

/* The batch of a product. onnxruntime overlooks that of a `b` that is stored with no rows. */
static sd_shape product_batch(sd_node *n, sd_shape a, sd_shape b)
{
    sd_shape own = axes_between(a, 0, a.rank - 2), other = axes_between(b, 0, b.rank - 2);
    if (a.rank < b.rank)
        return broadcast(n, own, other);
    struct dims vague = dims_of(own);
    bool matters = false;
    for (int back = 1; back <= other.rank; back++) {
        if (from_end(other, back) != ONE && from_end(other, back) != from_end(own, back)) {
            vague.at[own.rank - back] = SD_POISON;
            matters = true;
        }
    }
    if (!matters)
        return own;
    sd_expr rows = from_end(b, attr_int(n, "transB", 0) ? 1 : 2);
    if (attr_int(n, "transA", 0) || attr_int(n, "transBatchA", 0) ||
        attr_int(n, "transBatchB", 0) || assume(n, rows, SD_GE, ONE))
        return broadcast(n, own, other);
    disputed(n, &cond_true);
    n->reason = "it depends on whether the inner dim is 0";
    return known(n, rows, SD_EQ, ZERO) ? own : joined(n, shape_of(&vague), SCALAR);
}

/* NumPy's matmul. A vector has no axis of rows or of columns to give to the result. */
static void output_product(sd_node *n, sd_shape a, sd_shape b)
{
    if (a.rank > 1 || b.rank > 1) /* onnxruntime does not compare two vectors */
        same_dim(n, from_end(a, 1), from_end(b, b.rank > 1 ? 2 : 1));
    else
        disputed(n, sd_compare(n->cx, a.dims[0], SD_NE, b.dims[0]));
    sd_shape batch = product_batch(n, a, b);

    sd_expr matrix[2];
    int rank = 0;
    if (a.rank > 1)
        matrix[rank++] = from_end(a, 2);
    if (b.rank > 1)
        matrix[rank++] = from_end(b, 1);
    output_shape(n, 0, joined(n, batch, (sd_shape){rank, matrix}));
}

static void matmul(sd_node *n)
{
    sd_shape a = matrix_input(n, 0);
    output_product(n, a, matrix_input(n, 1));
}

static void qlinear_matmul(sd_node *n)
{
    sd_shape a = matrix_input(n, 0);
    output_product(n, a, matrix_input(n, 3));
}

/* Signed operands give int32, and two unsigned ones uint32. */
static void matmul_integer16(sd_node *n)
{
    sd_dtype a = input_type(n, 0), b = input_type(n, 1);
    if (a && b)
        output_type(n, 0, a == SD_UINT16 && b == SD_UINT16 ? SD_UINT32 : SD_INT32);
    matmul(n);
}

/* `batch_flag` moves the first axis to the rows, and then `flag` swaps the rows and columns. */
static sd_shape transposed_input(sd_node *n, int index, const char *flag, const char *batch_flag)
{
    sd_shape x = matrix_input(n, index);
    if (x.rank < 2)
        return x;
    sd_shape batch = axes_between(x, 0, x.rank - 2);
    sd_expr rows = from_end(x, 2), columns = from_end(x, 1);
    if (attr_int(n, batch_flag, 0)) {
        batch = axes_between(x, 1, x.rank - 1);
        rows = x.dims[0];
    }
    return joined(n, batch, attr_int(n, flag, 0) ? SHAPE(columns, rows) : SHAPE(rows, columns));
}

static void fused_matmul(sd_node *n)
{
    if (rank_of(n, 0) == 1 || rank_of(n, 1) == 1)
        disputed(n, &cond_true);
    sd_shape a = transposed_input(n, 0, "transA", "transBatchA");
    output_product(n, a, transposed_input(n, 1, "transB", "transBatchB"));
}

/* The weights are packed, so attributes give their shape. */
static void packed_matmul(sd_node *n)
{
    sd_expr inner = attr_size(n, "K"), outer = attr_size(n, "N");
    sd_shape b = attr_int(n, "transB", 1) ? SHAPE(inner, outer) : SHAPE(outer, inner);
    output_product(n, matrix_input(n, 0), b);
}

static void matmul_fp_q4(sd_node *n)
{
    sd_shape a = matrix_input(n, 0);
    output_product(n, a, input_sizes(n, 2, 1, 2));
}

static void general_product(sd_node *n, int second, int bias)
{
    /* onnxruntime takes a vector for one row. */
    if (rank_of(n, 0) == 1)
        disputed(n, &cond_true);
    sd_shape a =
        rank_of(n, 0) == 1 ? joined(n, SHAPE(ONE), input_shape(n, 0)) : input_ranked(n, 0, 2, 2);
    sd_shape b = input_ranked(n, second, 2, 2);
    bool flip_a = attr_int(n, "transA", 0), flip_b = attr_int(n, "transB", 0);
    same_dim(n, a.dims[!flip_a], b.dims[flip_b]);
    sd_shape y = SHAPE(a.dims[flip_a], b.dims[!flip_b]);
    need_to_fit(n, bias, y);
    output_shape(n, 0, y);
}

static void gemm(sd_node *n)
{
    general_product(n, 1, 2);
}

static void gemm_float8(sd_node *n)
{
    output_type(n, 0, attr_dtype(n, "dtype", SD_FLOAT32));
    gemm(n);
}

/* The result is quantized only if it has a zero point. */
static void qgemm(sd_node *n)
{
    output_type(n, 0, has_input(n, 8) ? input_type(n, 8) : SD_FLOAT32);
    general_product(n, 3, 6);
}

static sd_shape square_matrices(sd_node *n)
{
    sd_shape x = input_ranked(n, 0, 2, SD_MAX_RANK);
    same_dim(n, from_end(x, 2), from_end(x, 1));
    return x;
}

static void det(sd_node *n)
{
    sd_shape x = square_matrices(n);
    output_shape(n, 0, axes_between(x, 0, x.rank - 2));
}

static void inverse(sd_node *n)
{
    output_shape(n, 0, square_matrices(n));
}

/* The distance from each row of one matrix to each row of another. */
static void cdist(sd_node *n)
{
    sd_shape a = input_ranked(n, 0, 2, 2), b = input_ranked(n, 1, 2, 2);
    same_dim(n, a.dims[1], b.dims[1]);
    output_shape(n, 0, SHAPE(a.dims[0], b.dims[0]));
}

/* ---- Costs: each element of the result is a sum over the inner dim ---- */

static sd_expr product_cost(sd_node *n)
{
    sd_shape a = transposed_input(n, 0, "transA", "transBatchA");
    return sd_mul(n->cx, elements_out(n, 0), from_end(a, 1));
}

static const struct rule_row rows[] = {
    {"Det", .infer = det, .types = {LIKE(0)}, .since = 11},
    {"Gemm", .infer = gemm, .cost = product_cost, .types = {LIKE(0)}, .alike = ALL_INPUTS},
    {"MatMul", .infer = matmul, .cost = product_cost, .types = {LIKE(0)}, .alike = ALL_INPUTS},
    {"MatMulInteger", .infer = matmul, .cost = product_cost, .types = {SD_INT32},
     .alike = INPUT(0) | INPUT(2), .since = 10},
    {"QLinearMatMul", .infer = qlinear_matmul, .cost = product_cost, .types = {LIKE(7)},
     .alike = INPUT(0) | INPUT(2), .since = 10},
    {"CDist", MICROSOFT, .infer = cdist, .types = {LIKE(0)}, .alike = ALL_INPUTS},
    {"DynamicQuantizeMatMul", MICROSOFT, .infer = matmul, .cost = product_cost, .types = {LIKE(0)},
     .alike = INPUT(0) | INPUT(2) | INPUT(4)},
    {"FusedGemm", MICROSOFT, .infer = gemm, .cost = product_cost, .types = {LIKE(0)},
     .alike = ALL_INPUTS},
    {"FusedMatMul", MICROSOFT, .infer = fused_matmul, .cost = product_cost, .types = {LIKE(0)},
     .alike = ALL_INPUTS},
    {"FusedMatMulActivation", MICROSOFT, .infer = fused_matmul, .cost = product_cost,
     .types = {LIKE(0)}, .alike = ALL_INPUTS},
    {"GemmFastGelu", MICROSOFT, .infer = matmul, .cost = product_cost, .types = {LIKE(0)},
     .alike = ALL_INPUTS},
    {"GemmFloat8", MICROSOFT, .infer = gemm_float8, .cost = product_cost,
     .alike = INPUT(3) | INPUT(4) | INPUT(5)},
    {"Inverse", MICROSOFT, .infer = inverse, .types = {LIKE(0)}},
    {"MatMulBnb4", MICROSOFT, .infer = packed_matmul, .cost = product_cost, .types = {LIKE(0)},
     .alike = INPUT(0) | INPUT(2)},
    {"MatMulFpQ4", MICROSOFT, .infer = matmul_fp_q4, .cost = product_cost, .types = {LIKE(0)}},
    {"MatMulInteger16", MICROSOFT, .infer = matmul_integer16, .cost = product_cost},
    {"MatMulIntegerToFloat", MICROSOFT, .infer = matmul, .cost = product_cost, .types = {LIKE(2)},
     .alike = INPUT(2) | INPUT(3) | INPUT(6)},
    {"MatMulNBits", MICROSOFT, .infer = packed_matmul, .cost = product_cost, .types = {LIKE(0)},
     .alike = INPUT(0) | INPUT(2) | INPUT(5)},
    {"QGemm", MICROSOFT, .infer = qgemm, .cost = product_cost,
     .alike = INPUT(1) | INPUT(4) | INPUT(7)},
    {"TransposeMatMul", MICROSOFT, .infer = fused_matmul, .cost = product_cost, .types = {LIKE(0)},
     .alike = ALL_INPUTS},
};

const struct family matrix_family = {"Linear algebra", rows, COUNT_OF(rows)};
