/* Chains of Reshape, Squeeze, Unsqueeze, Flatten, Transpose and Expand. */
#include "fold/view.h"

bool rearranges(struct slice op)
{
    return slice_is(op, "Reshape") || slice_is(op, "Transpose") || slice_is(op, "Unsqueeze") ||
           slice_is(op, "Squeeze") || slice_is(op, "Flatten") || slice_is(op, "Expand");
}

bool has_one_reader(struct plan *plan, value_id value)
{
    size_t count;
    readers_of(plan->net, value, &count);
    return count == 1 && !slot_of(plan, value)->name;
}

/* A Reshape that requires something keeps that, and so can only follow reshapes. */
static value_id enforcing_reshape(struct plan *plan, const struct graph_node *node, value_id input,
                                  sd_cond need)
{
    const struct view *view = slot_of(plan, input)->view;
    sd_tensor result = tensor_of(plan, outputs_of(node)[0]);
    if (!slice_is(node->operation->name, "Reshape") || plan->opset < OPSET_OF_SPECS)
        return 0;
    value_id spec = view && !view->count ? reshape_spec(plan, tensor_of(plan, view->base)->shape,
                                                        result->shape, need)
                                         : 0;
    input = spec ? view->base : input;
    spec = spec ? spec : reshape_spec(plan, tensor_of(plan, input)->shape, result->shape, need);
    return emit(plan, (struct recipe){"Reshape", INPUTS(input, spec)}, result);
}

struct choice {
    const struct graph_node *node;
    const struct view *alone, *whole; /* NULL if no chain leads to the node */
    bool may_stay;
};

/* The node as it is, the node spelled anew, or the whole chain. The first two leave its earlier
 * nodes in place, so those count too. */
static value_id make_link(struct plan *plan, const void *wanted, int way)
{
    const struct choice *choice = wanted;
    sd_shape shape = tensor_of(plan, outputs_of(choice->node)[0])->shape;
    if (way == 2)
        return choice->whole ? spell_view(plan, choice->whole, shape) : 0;
    if (!way && !choice->may_stay)
        return 0;
    value_id value = way ? spell_view(plan, choice->alone, shape) : keep_node(plan, choice->node);
    plan->cost += choice->whole ? choice->whole->length : 0;
    return value;
}

/* The view that a node's input is, if its nodes are in this graph. */
static struct view view_of(struct plan *plan, const struct graph_node *node, value_id input)
{
    const struct view *known = slot_of(plan, input)->view;
    struct view view =
        known && step_of(plan, input)->graph == plan->graph ? *known : (struct view){input};
    view.length = has_one_reader(plan, node->values[0]) ? view.length : 0;
    return view;
}

/* Notes the view of a value that steps from number `first` on have made. */
static void note_view(struct plan *plan, value_id value, struct view view, value_id input,
                      size_t first)
{
    size_t length = 0;
    value_id link = value;
    for (; slot_of(plan, link)->step > first && step_of(plan, link)->input_count;
         link = step_of(plan, link)->values[0])
        length++;
    view.length = length + (link == input ? view.length : 0);
    if (length)
        slot_of(plan, value)->view = arena_copy(plan->cx, &plan->arena, &view, sizeof view);
}

value_id shortest_chain(struct plan *plan, const struct graph_node *node)
{
    value_id input = wanted(plan, node->values[0]);
    sd_shape shape = tensor_of(plan, outputs_of(node)[0])->shape;
    sd_cond need = need_of(plan->inf, node);
    struct view alone = {input}, whole = view_of(plan, node, input);
    if (!has_rank(tensor_of(plan, node->values[0])) || !has_rank(tensor_of(plan, input)) ||
        shape.rank == SD_NO_RANK)
        return 0;
    if (need || !extend_view(plan, node, &alone))
        return need ? enforcing_reshape(plan, node, input, need) : 0;
    bool follows = whole.base != input && extend_view(plan, node, &whole);
    struct choice choice = {node, &alone, follows ? &whole : NULL};
    size_t first = plan->steps.count;
    /* The node as it is cannot beat one new node, and its spec is costly to try. */
    value_id value = cheapest(plan, make_link, &choice, 3, 1 + (follows ? whole.length : 0));
    choice.may_stay = true;
    value = value ? value : cheapest(plan, make_link, &choice, 3, SIZE_MAX);
    note_view(plan, value, follows ? whole : alone, input, first);
    return value;
}
