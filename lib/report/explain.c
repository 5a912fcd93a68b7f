/* Traces a dim back through the nodes that changed it. Inference keeps no history: a node changed a
 * dim if none of its inputs has that dim, in its shape or among its elements. */
#include "report/report.h"

enum { MAX_STEPS = 64, IN_ELEMENTS = -1 };

struct place {
    value_id value;
    int axis; /* or IN_ELEMENTS */
    sd_expr dim;
};

struct trace {
    struct inference *inf;
    struct map explained; /* the dims that have their step */
};

/* Place `index` of a value: its axes, then its elements. False past the last one. */
static bool place_in(const struct inference *inf, value_id id, uint32_t index, struct place *place)
{
    sd_tensor tensor = inf->results.findings[id].tensor;
    if (!tensor || !has_rank(tensor))
        return false;
    uint32_t rank = (uint32_t)tensor->shape.rank;
    if (index < rank)
        *place = (struct place){id, (int)index, tensor->shape.dims[index]};
    else if (dtype_is_integer(tensor->dtype) && index - rank < tensor->elements.count)
        *place = (struct place){id, IN_ELEMENTS, tensor->elements.values[index - rank]};
    else
        return false;
    return true;
}

/* A constant turns up by chance too, so it is followed only along the same axis: of the first
 * input, or of one that broadcasts to the output. */
static bool carries(const struct inference *inf, struct place from, struct place to, uint32_t input)
{
    if (from.dim != to.dim || !expr_is_constant(inf->cx, to.dim))
        return from.dim == to.dim;
    sd_shape source = inf->results.findings[from.value].tensor->shape,
             target = inf->results.findings[to.value].tensor->shape;
    if (from.axis != to.axis)
        return false;
    if (source.rank != target.rank) /* a reshape may leave the first axes alone */
        return !input && to.axis != IN_ELEMENTS &&
               same_words(source.dims, target.dims, (size_t)to.axis) &&
               sd_product(inf->cx, source) == sd_product(inf->cx, target);
    for (int axis = 0; input && axis < source.rank; axis++)
        if (source.dims[axis] != target.dims[axis] && source.dims[axis] != ONE)
            return false;
    return !input || to.axis != IN_ELEMENTS;
}

/* Moves to an input that has the dim unchanged, if there is one. */
static bool step_back(const struct inference *inf, struct place *at)
{
    const struct graph_node *node = inf->net->values.at[at->value].producer;
    struct place from;
    for (uint32_t i = 0; node && i < node->input_count; i++) {
        for (uint32_t k = 0; place_in(inf, node->values[i], k, &from); k++) {
            if (carries(inf, from, *at, i)) {
                *at = from;
                return true;
            }
        }
    }
    return false;
}

/* A subgraph's input comes from the node that holds the subgraph. */
static const struct graph_node *maker_of(const struct value *value)
{
    return value->producer || value->role & SD_INITIALIZER ? value->producer : value->graph->holder;
}

static void add_step(struct inference *inf, struct place at, const char *text)
{
    const struct value *value = &inf->net->values.at[at.value];
    struct sd_remark note = {text, .tensor = name_text(inf->net, value->name), .axis = at.axis,
                             .dim = shown_dim(inf, at.dim), .origin = maker_of(value)};
    (void)vec_push(inf->cx, &inf->results.explanation, with_node(inf, note));
}

/* Floats are not looked into, so what is behind them is searched, for *reach more nodes. */
static void find_source(struct inference *inf, const struct graph_node *node, sd_expr symbol,
                        int *reach, struct place *best)
{
    sd_ctx *cx = inf->cx;
    struct place from;
    for (uint32_t i = 0; node && i < node->input_count; i++) {
        const struct value *input = &inf->net->values.at[node->values[i]];
        for (uint32_t k = 0; place_in(inf, node->values[i], k, &from); k++)
            if (expr_contains(cx, from.dim, symbol) && !best->dim)
                *best = from;
        if (!best->dim && finding_of(inf, input)->tensor &&
            finding_of(inf, input)->tensor->elements.values &&
            dtype_is_real(finding_of(inf, input)->tensor->dtype) && --*reach >= 0)
            find_source(inf, input->producer, symbol, reach, best);
    }
}

static void explain(struct trace *trace, struct place at)
{
    enum { REACH = 64 };
    struct inference *inf = trace->inf;
    sd_ctx *cx = inf->cx;
    if (inf->results.explanation.count >= MAX_STEPS || map_find(&trace->explained, at.dim) ||
        !map_put(cx, &trace->explained, at.dim, 1))
        return;
    while (step_back(inf, &at))
        continue;
    const struct value *value = &inf->net->values.at[at.value];
    const struct sd_remark *cause = cause_of(inf, at.dim);
    const struct graph_node *origin = cause ? cause->origin : NULL;
    bool of_twin = origin && value->producer && cause->dim == at.dim &&
                   origin->operation == value->producer->operation;
    if (of_twin || (cause && origin == maker_of(value)))
        add_step(inf, at, cause->text);
    else if (!value->producer)
        add_step(inf, at,
                 value->role & SD_INITIALIZER ? "an initializer"
                 : value->role & SD_NESTED    ? "an input of its subgraph"
                                              : "an input");
    else
        add_step(inf, at, NULL);
    expr_list symbols = expr_symbols(cx, at.dim);
    for (size_t i = 0; i < symbols.count; i++) {
        struct place source = {0};
        find_source(inf, value->producer, symbols.at[i], &(int){REACH}, &source);
        if (source.dim)
            explain(trace, source);
    }
    vec_free(cx, &symbols);
}

static void explain_rank(struct inference *inf, const struct value *value)
{
    const struct sd_note_list *causes = &inf->results.raw[SD_UNKNOWNS];
    struct sd_remark note =
        NOTE(.text = finding_of(inf, value)->tensor ? cause_text(CAUSE_INPUT_SHAPE)
                     : inf->reached < main_graph(inf->net)->node_count && !(value->role & SD_NESTED)
                         ? "the model fails before it"
                         : "its subgraph never runs, or was given up on");
    if (finding_of(inf, value)->tensor && finding_of(inf, value)->rank_note &&
        finding_of(inf, value)->rank_note <= causes->count)
        note = causes->at[finding_of(inf, value)->rank_note - 1];
    if (!finding_of(inf, value)->tensor || (!has_rank(finding_of(inf, value)->tensor) &&
                                            finding_of(inf, value)->tensor->container == SD_TENSOR))
        (void)vec_push(inf->cx, &inf->results.explanation, with_node(inf, note));
}

sd_notes explain_dim(struct inference *inf, value_id id, int axis)
{
    const struct value *value = &inf->net->values.at[id];
    struct trace trace = {inf};
    inf->results.explanation.count = 0;
    if (axis == -1)
        explain_rank(inf, value);
    else if (axis >= 0 && finding_of(inf, value)->tensor &&
             axis < finding_of(inf, value)->tensor->shape.rank)
        explain(&trace, (struct place){id, axis, finding_of(inf, value)->tensor->shape.dims[axis]});
    else
        record_error(inf->cx, SD_ERR_ARGUMENT, "the tensor has no known axis %d", axis);
    map_free(inf->cx, &trace.explained);
    return failed(inf->cx) ? NULL : &inf->results.explanation;
}
