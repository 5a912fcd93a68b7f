/* The end of an inference: final tensors, and labels for the unknowns. */
#include "infer/inference.h"

#include <stdlib.h>

struct sd_remark with_node(struct inference *inf, struct sd_remark note)
{
    const struct graph_node *node = note.origin;
    if (node) {
        note.node = name_text(inf->net, node_name(inf->net, node));
        note.op = name_text(inf->net, node->operation->name);
    }
    return note;
}

const struct sd_remark *cause_of(struct inference *inf, sd_expr dim)
{
    uint64_t index = map_get(&inf->results.unknown_note, newest_hidden_symbol(inf->cx, dim));
    return index ? &inf->results.raw[SD_UNKNOWNS].at[index - 1] : NULL;
}

/* A shape that is not inferred may stay as declared, so labels start after any unk__N in it. */
static void skip_kept_labels(struct inference *inf, const port_list *ports)
{
    for (size_t i = 0; i < ports->count; i++) {
        const struct declaration *declared = innermost(ports->at[i].declared);
        const struct value *value = &inf->net->values.at[ports->at[i].value];
        bool inferred = finding_of(inf, value)->tensor &&
                        has_rank(innermost_item(finding_of(inf, value)->tensor)) &&
                        !finding_of(inf, value)->spared;
        for (int axis = 0; declared && !inferred && axis < declared->rank; axis++) {
            const char *name = name_text(inf->net, declared->dims[axis].name);
            if (strncmp(name, LABEL, strlen(LABEL)) != 0)
                continue;
            unsigned long long number = strtoull(name + strlen(LABEL), NULL, 10);
            if (number < INT32_MAX && number >= inf->results.next_label)
                inf->results.next_label = (uint32_t)number + 1;
        }
    }
}

static sd_expr add_label(void *data, sd_expr dim, enum dim_place place)
{
    struct inference *inf = data;
    sd_ctx *cx = inf->cx;
    struct results *results = &inf->results;
    if (place != IN_SHAPE || !(expr_flags(cx, dim) & HAS_HIDDEN) ||
        map_find(&results->label_of, dim))
        return dim;
    sd_expr symbol = new_label(inf);
    const struct sd_remark *cause = cause_of(inf, dim);
    struct sd_remark note =
        with_node(inf, cause ? *cause : NOTE(.text = cause_text(cause_of_dim(cx, dim))));
    note.dim = symbol;
    if (symbol && map_put(cx, &results->label_of, dim, symbol) &&
        map_put(cx, &results->label_of, symbol, dim) &&
        vec_push(cx, &results->labels, (struct label){dim, symbol}))
        (void)vec_push(cx, &results->shown[SD_UNKNOWNS], note);
    return dim;
}

/* Lists, once each, the causes of the ranks that stay unknown. */
static void note_unknown_ranks(struct inference *inf)
{
    struct results *results = &inf->results;
    struct map listed = {0};
    for (value_id id = 1; id < inf->net->end_of_graphs; id++) {
        const struct value *value = &inf->net->values.at[id];
        if (!finding_of(inf, value)->tensor || !finding_of(inf, value)->rank_note ||
            has_rank(finding_of(inf, value)->tensor) ||
            finding_of(inf, value)->tensor->container != SD_TENSOR ||
            finding_of(inf, value)->rank_note > results->raw[SD_UNKNOWNS].count ||
            map_find(&listed, finding_of(inf, value)->rank_note))
            continue;
        struct sd_remark note =
            with_node(inf, results->raw[SD_UNKNOWNS].at[finding_of(inf, value)->rank_note - 1]);
        note.tensor = name_text(inf->net, value->name);
        if (map_put(inf->cx, &listed, finding_of(inf, value)->rank_note, 1))
            (void)vec_push(inf->cx, &results->shown[SD_UNKNOWNS], note);
    }
    map_free(inf->cx, &listed);
}

/* An input keeps its own names, whatever they were found to equal. */
static void simplify_values(struct inference *inf, struct premises *premises)
{
    for (value_id id = 1; id < inf->net->end_of_graphs; id++) {
        struct finding *finding = &inf->results.findings[id];
        if (!finding->tensor || inf->net->values.at[id].role & SD_INPUT)
            continue;
        sd_tensor simple = tensor_simplify(inf->cx, finding->tensor);
        simple = has_cases(simple) ? without_cases(inf->cx, simple) : simple;
        if (simple == finding->tensor || failed(inf->cx))
            continue;
        premises->current = finding->basis;
        rest_on_facts(premises, finding->tensor);
        finding->basis = premises->current;
        finding->tensor = simple;
    }
}

static void pass_on_warnings(struct inference *inf)
{
    sd_ctx *cx = inf->cx;
    const struct sd_note_list *warnings = &inf->results.raw[SD_WARNINGS];
    for (size_t i = 0; i < warnings->count; i++) {
        struct sd_remark note = with_node(inf, warnings->at[i]);
        warn_of_file(inf->net, format(cx, "node '%s' (%s) %s", sd_printable(cx, note.node),
                                      sd_printable(cx, note.op), note.text));
    }
}

void conclude(struct inference *inf, struct premises *premises)
{
    sd_ctx *cx = inf->cx;
    struct results *results = &inf->results;
    const struct sd_note_list *unknowns = &results->raw[SD_UNKNOWNS];

    simplify_values(inf, premises);
    spare_values(inf);
    pass_on_warnings(inf);
    if (!unknowns->count || failed(cx))
        return;
    for (size_t i = 0; i < unknowns->count; i++)
        if (unknowns->at[i].dim)
            map_put(cx, &results->unknown_note, unknowns->at[i].dim, i + 1);
    for (size_t i = 0; i < inf->net->graphs.count; i++) {
        if (i)
            skip_kept_labels(inf, &inf->net->graphs.at[i]->inputs);
        skip_kept_labels(inf, &inf->net->graphs.at[i]->outputs);
        skip_kept_labels(inf, &inf->net->graphs.at[i]->inner);
    }
    for (value_id id = 1; id < inf->net->end_of_graphs && !failed(cx); id++)
        if (inf->results.findings[id].tensor &&
            inf->results.findings[id].tensor->flags & HAS_HIDDEN)
            tensor_map_dims(cx, inf->results.findings[id].tensor, add_label, inf);

    note_unknown_ranks(inf);
}

sd_expr shown_dim(const struct inference *inf, sd_expr dim)
{
    return expr_flags(inf->cx, dim) & HAS_HIDDEN ? (sd_expr)map_get(&inf->results.label_of, dim)
                                                 : dim;
}

static sd_expr show_label(void *inf, sd_expr dim, enum dim_place place)
{
    (void)place;
    return shown_dim(inf, dim);
}

sd_tensor shown_tensor(struct inference *inf, sd_tensor tensor)
{
    if (!tensor || !(tensor->flags & HAS_HIDDEN))
        return tensor ? tensor : &unknown_tensor;
    sd_tensor shown = map_get_pointer(&inf->results.shown_tensors, tensor->id);
    if (!shown) {
        shown = tensor_map_dims(inf->cx, tensor, show_label, inf);
        if (!failed(inf->cx))
            map_put(inf->cx, &inf->results.shown_tensors, tensor->id, (uintptr_t)shown);
    }
    return shown;
}
