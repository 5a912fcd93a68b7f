/* Slices: places counted from the end, and one Slice in place of two. */
#include "fold/plan.h"

enum { DATA, STARTS, ENDS, AXES, STEPS, INPUT_COUNT };

/* The lists of a Slice by input, with the axes counted from 0 and the defaults filled in. */
struct slicing {
    struct dims lists[INPUT_COUNT];
};

/* Returns false unless every list is known, and the axes are constants. */
static bool read_slicing(const struct plan *plan, const value_id *inputs, uint32_t count,
                         struct slicing *out)
{
    int rank = tensor_of(plan, inputs[DATA])->shape.rank;
    int length = count > ENDS && inputs[ENDS] ? entries_of(plan, inputs[STARTS]).rank : SD_NO_RANK;
    for (uint32_t input = STARTS; input < INPUT_COUNT && length != SD_NO_RANK; input++) {
        bool given = input < count && inputs[input];
        out->lists[input] =
            given ? dims_of(entries_of(plan, inputs[input])) : (struct dims){length};
        if (out->lists[input].rank != length)
            return false;
        for (int i = 0; !given && i < length; i++)
            out->lists[input].at[i] = input == AXES ? DIM(i) : ONE;
    }
    for (int i = 0; i < length; i++) {
        sd_expr *axis = &out->lists[AXES].at[i];
        num index = expr_constant(plan->cx, *axis);
        if (!expr_is_small_int(*axis) || index < -rank || index >= rank)
            return false;
        *axis = DIM(index < 0 ? index + rank : index);
    }
    return length != SD_NO_RANK && rank != SD_NO_RANK;
}

/* A place counted from the end, or `beyond` for one past it. */
static sd_expr simpler_place(const struct plan *plan, sd_expr place, sd_expr dim, sd_expr beyond)
{
    sd_ctx *cx = plan->cx;
    if (expr_is_constant(cx, place) || !shown(plan, place, SD_GE, ZERO))
        return place;
    if (shown(plan, place, SD_GE, dim))
        return beyond;
    sd_expr offset = simplify(cx, sd_sub(cx, place, dim));
    return expr_is_small_int(offset) ? offset : place;
}

static bool read_simpler(const struct plan *plan, const struct graph_node *node,
                         struct slicing *out)
{
    sd_ctx *cx = plan->cx;
    if (!read_slicing(plan, node->values, node->input_count, out))
        return false;
    sd_shape x = tensor_of(plan, node->values[DATA])->shape;
    sd_expr beyond =
        sd_int(cx, tensor_of(plan, node->values[ENDS])->dtype == SD_INT64 ? INT64_MAX : INT32_MAX);
    for (int i = 0; i < out->lists[AXES].rank; i++) {
        sd_expr dim = x.dims[expr_constant(cx, out->lists[AXES].at[i])];
        for (int input = STARTS; input <= ENDS && shown(plan, out->lists[STEPS].at[i], SD_GT, ZERO);
             input++)
            out->lists[input].at[i] = simpler_place(plan, out->lists[input].at[i], dim, beyond);
    }
    return true;
}

void tune_slice(struct plan *plan, const struct graph_node *node, value_id *inputs)
{
    struct slicing slicing;
    bool known = read_simpler(plan, node, &slicing);
    for (int input = STARTS; known && input <= ENDS; input++)
        inputs[input] = either_list(plan, node->values[input], shape_of(&slicing.lists[input]));
}

/* Returns false if they share an axis. */
static bool join(struct slicing *first, const struct slicing *second)
{
    for (int i = 0; i < second->lists[AXES].rank; i++) {
        for (int k = 0; k < first->lists[AXES].rank; k++)
            if (first->lists[AXES].at[k] == second->lists[AXES].at[i])
                return false;
        for (int input = STARTS; input < INPUT_COUNT; input++)
            first->lists[input].at[first->lists[input].rank++] = second->lists[input].at[i];
    }
    return true;
}

struct joining {
    const struct graph_node *node;
    value_id base;
    struct slicing both;
    bool frees_first;
};

static value_id make_slice(struct plan *plan, const void *data, int way)
{
    const struct joining *joining = data;
    if (!way) {
        plan->cost += joining->frees_first;
        return keep_node(plan, joining->node);
    }
    value_id inputs[INPUT_COUNT] = {joining->base};
    for (int input = STARTS; input < INPUT_COUNT; input++)
        inputs[input] = list_of(plan, SD_INT64, shape_of(&joining->both.lists[input]));
    return emit(plan, (struct recipe){"Slice", INPUT_COUNT, inputs},
                tensor_of(plan, outputs_of(joining->node)[0]));
}

value_id joined_slice(struct plan *plan, const struct graph_node *node)
{
    const struct step *first = step_of(plan, wanted(plan, node->values[DATA]));
    struct joining joining = {node, .frees_first = has_one_reader(plan, node->values[DATA])};
    struct slicing second;
    if (!first || first->pinned || first->graph != plan->graph || !slice_is(first->op, "Slice") ||
        !read_slicing(plan, first->values, first->input_count, &joining.both) ||
        !read_simpler(plan, node, &second) || !join(&joining.both, &second))
        return 0;
    joining.base = first->values[DATA];
    return cheapest(plan, make_slice, &joining, 2, SIZE_MAX);
}
