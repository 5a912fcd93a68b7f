#include "rule/pointwise.h"

#include <math.h>

void map_unary(sd_node *n, unary_op *op)
{
    like_input(n);
    int count = 0;
    const element *x = input(n, 0)->elements.values;
    element *out = x ? output_values(n, 0, &count) : NULL;
    for (int i = 0; i < count; i++)
        out[i] = x[i] ? op(n, x[i]) : 0;
}

/* Before opset 7, the second input is stretched to the first, and not as NumPy would. */
void broadcast_operands(sd_node *n)
{
    if (n->opset < 7 && attr_int(n, "broadcast", 0))
        like_input(n);
    else
        broadcast_inputs(n);
}

static bool all_tracked_alike(const sd_node *n)
{
    for (int i = 0; i < n->input_count; i++)
        if (!n->inputs[i] || !n->inputs[i]->elements.values ||
            n->inputs[i]->dtype != input_type(n, 0))
            return false;
    return n->input_count && !find_attribute(n, "broadcast");
}

void map_binary(sd_node *n, binary_op *op, bool variadic)
{
    broadcast_operands(n);
    int count = 0;
    bool tracked = all_tracked_alike(n) && (variadic || n->input_count == 2);
    element *out = tracked ? output_values(n, 0, &count) : NULL;
    for (int k = 0; out && k < n->input_count; k++) {
        const element *next = broadcast_values(n, n->inputs[k]);
        for (int i = 0; next && i < count; i++)
            out[i] = !k ? next[i] : out[i] && next[i] ? op(n, out[i], next[i]) : 0;
    }
}

/* Whether each element of one operand meets each element of the other. */
static bool all_pairs_meet(sd_shape a, sd_shape b)
{
    for (int back = 1; back <= a.rank && back <= b.rank; back++)
        if (from_end(a, back) != ONE && from_end(b, back) != ONE)
            return false;
    return a.rank != SD_NO_RANK && b.rank != SD_NO_RANK;
}

bool paired_extremes(sd_node *n, sd_expr least[2], sd_expr most[2])
{
    if (n->input_count != 2 || failed(n->cx) || !n->output_count || n->drafts[0].elements.values)
        return false;
    sd_tensor x = input(n, 0), y = input(n, 1);
    return extremes_of(n, x, &least[0], &most[0]) && extremes_of(n, y, &least[1], &most[1]) &&
           (least[0] == most[0] || least[1] == most[1] ||
            (n->opset >= 7 && all_pairs_meet(x->shape, y->shape)));
}

void map_extremes(sd_node *n, binary_op *op, bool rises)
{
    sd_expr least[2], most[2];
    if (!paired_extremes(n, least, most))
        return;
    n->drafts[0].elements.least = op(n, least[0], rises ? least[1] : most[1]);
    n->drafts[0].elements.most = op(n, most[0], rises ? most[1] : least[1]);
}

void absorb(sd_node *n, sd_expr value)
{
    if (!dtype_is_integer(input_type(n, 0)) || n->opset < 7 || !n->output_count)
        return;
    element *out = (element *)n->drafts[0].elements.values; /* it is in scratch memory */
    int count = (int)n->drafts[0].elements.count;
    for (int k = 0; k < n->input_count && !failed(n->cx); k++) {
        const element *x =
            input_type(n, k) == input_type(n, 0) ? broadcast_values(n, input(n, k)) : NULL;
        out = x && !out ? output_values(n, 0, &count) : out;
        for (int i = 0; x && out && i < count; i++)
            out[i] = x[i] == value ? value : out[i];
    }
}

/* Integers between which an operand's elements lie, or lay before they were cast to floats. Such a
 * cast keeps the order between them and a small whole constant, which is what *pivot tells. */
static bool bounds_of(sd_node *n, sd_tensor x, sd_expr bounds[2], bool *pivot)
{
    sd_ctx *cx = n->cx;
    double value;
    if (dtype_is_integer(x->dtype))
        return (*pivot = true) && extremes_of(n, x, &bounds[0], &bounds[1]);
    if (x->elements.count == 1 && sd_tensor_float(cx, x, 0, &value) && value == trunc(value) &&
        fabs(value) < 256) {
        bounds[0] = bounds[1] = sd_int(cx, (int64_t)value);
        return *pivot = true;
    }
    if (!x->elements.first || !has_rank(x) || !expr_is_constant(cx, x->elements.step))
        return false;
    bool falls = expr_constant(cx, x->elements.step) < 0;
    sd_expr steps = expr_offset(cx, sd_product(cx, x->shape), -1);
    bounds[falls] = x->elements.first;
    bounds[!falls] = sd_add(cx, x->elements.first, sd_mul(cx, steps, x->elements.step));
    return true;
}

void compare_extremes(sd_node *n, sd_relation relation)
{
    sd_ctx *cx = n->cx;
    sd_expr x[2], y[2];
    bool pivot = false;
    if (failed(cx) || n->input_count != 2 || !n->output_count || n->drafts[0].elements.values ||
        !bounds_of(n, input(n, 0), x, &pivot) || !bounds_of(n, input(n, 1), y, &pivot) || !pivot)
        return;
    num low = known_range(cx, sd_sub(cx, x[0], y[1])).low;
    num high = known_range(cx, sd_sub(cx, x[1], y[0])).high;
    bool truth = relation_holds(relation, low);
    if (truth == relation_holds(relation, high) &&
        (low > 0 || high < 0 || truth == relation_holds(relation, 0)))
        output_extremes(n, truth ? ONE : ZERO, truth ? ONE : ZERO);
}
