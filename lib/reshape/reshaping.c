/* The public ways to make a reshape, and to read its result. */
#include "reshape/reshaping.h"

sd_shape shape_keep(sd_ctx *cx, sd_shape shape)
{
    if (failed(cx))
        return NO_SHAPE;
    shape.dims = intern_bytes(cx, shape.dims, (size_t)shape.rank * sizeof(sd_expr));
    return shape.dims ? shape : NO_SHAPE;
}

const struct dialect *dialect_usable(sd_ctx *cx, sd_dialect dialect)
{
    if (!dialect_rules(dialect))
        record_error(cx, SD_ERR_ARGUMENT, "there is no dialect %d", (int)dialect);
    return failed(cx) ? NULL : dialect_rules(dialect);
}

/* ---- Conditions ---- */

/* Whether condition `index` follows from the others, which are NULL once dropped. It must stay for
 * the sake of a later one that may divide by zero, so those from there on are not used. */
static bool is_implied(sd_ctx *cx, const cond_list *needs, size_t index)
{
    if (!sd_push(cx))
        return false;
    for (size_t i = 0; i < needs->count; i++) {
        if (i == index || !needs->at[i])
            continue;
        if (i > index && needs->at[i]->flags & HAS_PARTIAL)
            break;
        facts_add(cx, needs->at[i]);
    }
    bool implied = holds(cx, needs->at[index]);
    sd_pop(cx);
    return implied;
}

static void drop_implied(sd_ctx *cx, cond_list *needs)
{
    /* Each was new when it was added, so the last cannot follow from the others. */
    for (size_t i = 0; i + 1 < needs->count; i++)
        if (is_implied(cx, needs, i))
            needs->at[i] = NULL;
    size_t kept = 0;
    for (size_t i = 0; i < needs->count; i++)
        if (needs->at[i])
            needs->at[kept++] = needs->at[i];
    needs->count = kept;
}

static bool require_sizes(struct reshaper *reshaper, sd_shape shape)
{
    sd_ctx *cx = reshaper->cx;
    for (int axis = 0; axis < shape.rank; axis++)
        if (!require(cx, sd_compare(cx, shape.dims[axis], SD_GE, ZERO), reshaper->needs))
            return fail(cx, SD_ERR_ARGUMENT, "axis %d of %s is negative", axis,
                        show_shape(cx, shape));
    return true;
}

/* ---- Making one ---- */

/* Works out the sizes, and the order if that is not the usual one. */
typedef bool shaping(struct reshaper *reshaper, const void *data, struct sizes *out,
                     uint8_t *order);

static sd_reshape make(sd_ctx *cx, sd_dialect dialect, sd_shape input, sd_shape spec,
                       shaping *work_out, const void *data)
{
    if (!shape_usable(cx, input) || !shape_usable(cx, spec) || !sd_push(cx))
        return NULL;
    struct sd_reshaping made = {cx};
    for (int axis = 0; axis < input.rank; axis++)
        made.order[axis] = (uint8_t)axis;
    cond_list needs = {0};
    struct reshaper reshaper = {cx, dialect_rules(dialect), input, spec, &needs};
    struct sizes sizes = {.inferred = NO_AXIS};
    if (require_sizes(&reshaper, input))
        work_out(&reshaper, data, &sizes, made.order);
    sd_pop(cx);
    drop_implied(cx, &needs);
    made.input = shape_keep(cx, input);
    made.output = shape_keep(cx, sizes_shape(&sizes));
    made.cond_count = needs.count;
    if (needs.count)
        made.conds = intern_bytes(cx, needs.at, needs.count * sizeof(sd_cond));
    vec_free(cx, &needs);
    return failed(cx) ? NULL : intern_bytes(cx, &made, sizeof made);
}

/* `data` is the order, or NULL. */
static bool by_codes(struct reshaper *reshaper, const void *data, struct sizes *out, uint8_t *order)
{
    const int *given = data;
    uint64_t seen = 0;
    for (int i = 0; given && i < reshaper->input.rank; i++) {
        if (given[i] < 0 || given[i] >= reshaper->input.rank || seen >> given[i] & 1)
            return refuse(reshaper, "entry %d of the order (%d) must name an input axis once", i,
                          given[i]);
        seen |= (uint64_t)1 << given[i];
        order[i] = (uint8_t)given[i];
    }
    return read_all_cases(reshaper, out);
}

static bool by_target_axes(struct reshaper *reshaper, const void *data, struct sizes *out,
                           uint8_t *order)
{
    (void)data;
    sd_ctx *cx = reshaper->cx;
    sd_shape input = reshaper->input, spec = reshaper->spec;
    if (spec.rank != input.rank)
        return refuse(reshaper, "merge-dims needs one entry for each input axis");
    for (int axis = 0; axis < spec.rank; axis++)
        if (!expr_is_constant(cx, spec.dims[axis]) || expr_constant(cx, spec.dims[axis]) < 0)
            return refuse(reshaper, "entry %d (%s) is not the number of an output axis", axis,
                          show(cx, spec.dims[axis]));
    for (int placed = 0; placed < input.rank; out->rank++) {
        int before = placed;
        sd_expr size = ONE;
        for (int axis = 0; axis < input.rank; axis++) {
            if (spec.dims[axis] == DIM(out->rank)) {
                size = sd_mul(cx, size, input.dims[axis]);
                order[placed++] = (uint8_t)axis;
            }
        }
        if (placed == before)
            return refuse(reshaper, "no entry names output axis %d", out->rank);
        out->dims[out->rank] = size;
    }
    return !failed(cx);
}

sd_reshape sd_reshape_by(sd_ctx *cx, sd_dialect dialect, sd_shape input, sd_shape spec)
{
    if (!dialect_usable(cx, dialect) || !shape_usable(cx, input))
        return NULL;
    sd_expr dims[SD_MAX_RANK];
    for (int axis = 0; axis < input.rank; axis++) {
        bool unknown = dialect == SD_DIALECT_PADDLE && input.dims[axis] == DIM(-1);
        dims[axis] = unknown ? expr_hidden_symbol(cx, 1) : input.dims[axis];
    }
    return make(cx, dialect, (sd_shape){input.rank, dims}, spec,
                dialect == SD_DIALECT_MERGE_DIMS ? by_target_axes : by_codes, NULL);
}

sd_reshape sd_reshape_by_either(sd_ctx *cx, sd_dialect dialect, sd_shape input, sd_shape attribute,
                                sd_shape operand)
{
    bool has_attribute = attribute.rank != SD_NO_RANK, has_operand = operand.rank != SD_NO_RANK;
    if (dialect != SD_DIALECT_PADDLE && dialect != SD_DIALECT_CAFFE2)
        record_error(cx, SD_ERR_ARGUMENT, "only paddle and caffe2 have two ways to take a spec");
    if (!has_attribute && !has_operand)
        record_error(cx, SD_ERR_IMPOSSIBLE, "the spec is neither an attribute nor an input");
    if (dialect == SD_DIALECT_CAFFE2 && has_attribute && has_operand)
        record_error(cx, SD_ERR_IMPOSSIBLE,
                     "caffe2 takes the spec as an argument or as an input, not both");
    if (dialect == SD_DIALECT_CAFFE2 && !operand.rank)
        record_error(cx, SD_ERR_IMPOSSIBLE, "caffe2 takes no empty spec as an input");
    return sd_reshape_by(cx, dialect, input, has_operand ? operand : attribute);
}

sd_reshape sd_reshape_in_order(sd_ctx *cx, sd_shape input, const int *order, sd_shape sizes)
{
    return make(cx, SD_DIALECT_NGRAPH, input, sizes, by_codes, order);
}

struct axis_range {
    int begin, end;
};

static bool normalize_range(struct reshaper *reshaper, sd_shape shape, struct axis_range *range)
{
    struct axis_range given = *range;
    range->begin += range->begin < 0 ? shape.rank : 0;
    range->end += range->end < 0 ? shape.rank : 0;
    return (range->begin >= 0 && range->begin < range->end && range->end <= shape.rank) ||
           refuse(reshaper, "the range %d:%d is empty or lies outside %s", given.begin, given.end,
                  show_shape(reshaper->cx, shape));
}

static void append_dims(struct sizes *out, sd_shape shape, int begin, int end)
{
    for (int axis = begin; axis < end; axis++)
        out->dims[out->rank++] = shape.dims[axis];
}

/* `data` is the two ranges. */
static bool by_ranges(struct reshaper *reshaper, const void *data, struct sizes *out,
                      uint8_t *order) // NOLINT(readability-non-const-parameter)
{
    (void)order;
    const struct axis_range *ranges = data;
    struct axis_range old = ranges[0], new = ranges[1];
    sd_shape input = reshaper->input, other = reshaper->spec;
    if (!normalize_range(reshaper, input, &old) || !normalize_range(reshaper, other, &new) ||
        !require_sizes(reshaper, other))
        return false;
    if (input.rank - (old.end - old.begin) + (new.end - new.begin) > SD_MAX_RANK)
        return fail(reshaper->cx, SD_ERR_LIMIT, "a shape may have %d axes", SD_MAX_RANK);
    append_dims(out, input, 0, old.begin);
    append_dims(out, other, new.begin, new.end);
    append_dims(out, input, old.end, input.rank);
    return match_counts(reshaper, input, out, "the input");
}

sd_reshape sd_reshape_like(sd_ctx *cx, sd_shape input, int begin, int end, sd_shape other,
                           int other_begin, int other_end)
{
    struct axis_range ranges[] = {{begin, end}, {other_begin, other_end}};
    return make(cx, SD_DIALECT_MXNET, input, other, by_ranges, ranges);
}

/* ---- The result ---- */

static bool reshape_usable(sd_ctx *cx, sd_reshape reshape)
{
    return !failed(cx) &&
           ((reshape && reshape->owner == cx) ||
            fail(cx, SD_ERR_ARGUMENT, "a reshape is NULL or belongs to another context"));
}

bool reshape_enter(sd_ctx *cx, sd_reshape reshape)
{
    if (!reshape_usable(cx, reshape) || !sd_push(cx))
        return false;
    for (size_t i = 0; i < reshape->cond_count; i++)
        facts_add(cx, reshape->conds[i]);
    return true;
}

sd_shape sd_reshape_input(sd_ctx *cx, sd_reshape reshape)
{
    return reshape_usable(cx, reshape) ? reshape->input : NO_SHAPE;
}

sd_shape sd_reshape_output(sd_ctx *cx, sd_reshape reshape)
{
    return reshape_usable(cx, reshape) ? reshape->output : NO_SHAPE;
}

size_t sd_reshape_conditions(sd_ctx *cx, sd_reshape reshape, sd_cond *conds, size_t capacity)
{
    if (!reshape_usable(cx, reshape))
        return 0;
    for (size_t i = 0; i < reshape->cond_count && i < capacity; i++)
        conds[i] = reshape->conds[i];
    return reshape->cond_count;
}

bool sd_reshape_order(sd_ctx *cx, sd_reshape reshape, int *order)
{
    if (!reshape_usable(cx, reshape))
        return false;
    for (int i = 0; i < reshape->input.rank; i++)
        order[i] = reshape->order[i];
    return true;
}
