/* Nodes that callers build and infer one at a time. */
#include "registry/registry.h"

enum { MAX_LIST = 1 << 24 }; /* inputs, outputs or entries of an attribute */

struct built_node {
    sd_node node;
    const char *domain, *op;
    VEC(sd_tensor) inputs;
    VEC(struct attribute) attributes;
    sd_tensor *outputs;
    struct sd_note_list notes[TOPIC_COUNT];
    struct arena arena;
    bool inferred;
};

static bool within_limit(sd_ctx *cx, size_t count)
{
    return count <= MAX_LIST || fail(cx, SD_ERR_LIMIT, "a node's lists hold at most %d", MAX_LIST);
}

sd_node *sd_node_new(sd_ctx *cx, const char *domain, const char *op, int opset, size_t output_count)
{
    if (!op) {
        record_error(cx, SD_ERR_ARGUMENT, "a node needs an operator");
        return NULL;
    }
    struct built_node *built =
        failed(cx) || !within_limit(cx, output_count) ? NULL : heap_zeroed(cx, sizeof *built);
    if (!built)
        return NULL;
    built->node = (sd_node){cx,
                            .opset = opset > 0 ? opset : NEWEST_OPSET,
                            .output_count = (int)output_count,
                            .notes = built->notes,
                            .origin = built,
                            .transient = cx->transient,
                            .built = built};
    built->domain = slice_copy(cx, &built->arena, slice_of(domain ? domain : ""));
    built->op = slice_copy(cx, &built->arena, slice_of(op));
    built->outputs = arena_zeroed(cx, &built->arena, output_count * sizeof(sd_tensor));
    if (failed(cx)) {
        sd_node_free(&built->node);
        return NULL;
    }
    built->node.domain = short_domain(slice_of(built->domain));
    built->node.op = slice_of(built->op);
    return &built->node;
}

void sd_node_free(sd_node *node)
{
    struct built_node *built = node ? node->built : NULL;
    if (!built)
        return;
    sd_ctx *cx = node->cx;
    for (int topic = 0; topic < TOPIC_COUNT; topic++)
        vec_free(cx, &built->notes[topic]);
    vec_free(cx, &built->inputs);
    vec_free(cx, &built->attributes);
    arena_free(cx, &built->arena);
    arena_free(cx, &node->scratch);
    heap_free(cx, built);
}

/* The node, if it is the caller's to change; NULL while its rule runs or on failure. */
static struct built_node *editable(sd_node *node)
{
    if (node && (!node->built || node->drafts))
        record_error(node->cx, SD_ERR_ARGUMENT, "a rule cannot change or infer its own node");
    return node && !failed(node->cx) && transient_allows(node->cx, node->transient) ? node->built
                                                                                    : NULL;
}

bool sd_node_add_input(sd_node *node, sd_tensor input)
{
    struct built_node *built = editable(node);
    if (!built || (input && !tensor_usable(node->cx, input)) ||
        !within_limit(node->cx, built->inputs.count + 1) ||
        !vec_push(node->cx, &built->inputs, input))
        return false;
    node->inputs = built->inputs.at;
    node->input_count++;
    return true;
}

/* The attribute of that name, emptied, or NULL on failure. */
static struct attribute *reset_attribute(sd_node *node, const char *name, enum attribute_kind kind,
                                         size_t count)
{
    struct built_node *built = editable(node);
    if (!built || !within_limit(node->cx, count))
        return NULL;
    const struct attribute *old = find_attribute(node, name);
    size_t index = old ? (size_t)(old - node->attributes) : built->attributes.count;
    const char *copy = slice_copy(node->cx, &built->arena, slice_of(name));
    if (!copy || (!old && !vec_push(node->cx, &built->attributes, (struct attribute){{0}})))
        return NULL;
    node->attributes = built->attributes.at;
    node->attribute_count = (int)built->attributes.count;
    built->attributes.at[index] =
        (struct attribute){slice_of(copy), kind, (uint32_t)count, .is_list = count != 1};
    return &built->attributes.at[index];
}

/* A copy of an attribute's data. If there is no memory for it, the attribute is left empty. */
static const void *keep(sd_node *node, struct attribute *attribute, const void *data, size_t size)
{
    const void *copy =
        failed(node->cx) ? NULL
                         : arena_copy(node->cx, &node->built->arena, data, attribute->count * size);
    attribute->count = copy ? attribute->count : 0;
    return copy;
}

bool sd_node_set_ints(sd_node *node, const char *name, size_t count, const int64_t *values)
{
    struct attribute *attribute = reset_attribute(node, name, ATTRIBUTE_INTS, count);
    return attribute && (attribute->ints = keep(node, attribute, values, sizeof *values));
}

bool sd_node_set_floats(sd_node *node, const char *name, size_t count, const float *values)
{
    struct attribute *attribute = reset_attribute(node, name, ATTRIBUTE_FLOATS, count);
    return attribute && (attribute->floats = keep(node, attribute, values, sizeof *values));
}

bool sd_node_set_string(sd_node *node, const char *name, const char *value)
{
    struct attribute *attribute = reset_attribute(node, name, ATTRIBUTE_STRINGS, 1);
    if (!attribute)
        return false;
    struct slice text = {slice_copy(node->cx, &node->built->arena, slice_of(value)), strlen(value)};
    return (attribute->strings = keep(node, attribute, &text, sizeof text));
}

bool sd_node_set_tensor(sd_node *node, const char *name, sd_tensor value)
{
    bool usable = node && tensor_usable(node->cx, value);
    struct attribute *attribute = usable ? reset_attribute(node, name, ATTRIBUTE_TENSOR, 1) : NULL;
    return attribute && (attribute->tensor = value);
}

static void complete_notes(struct built_node *built)
{
    for (int topic = 0; topic < TOPIC_COUNT; topic++) {
        for (size_t i = 0; i < built->notes[topic].count; i++) {
            struct sd_remark *note = &built->notes[topic].at[i];
            note->op = built->op;
            note->text = note->text ? note->text : show_cond(built->node.cx, note->cond);
        }
    }
}

/* A misspelt name, such as stride for strides, would otherwise do nothing, unnoticed. */
static void note_unread_attributes(sd_node *node)
{
    sd_ctx *cx = node->cx;
    for (int i = 0; i < node->attribute_count; i++)
        if (!node->attributes_read[i])
            (void)vec_push(cx, &node->notes[SD_WARNINGS],
                           NOTE(.text = format(cx, "the rule does not read the attribute '%s'",
                                               printable(cx, node->attributes[i].name))));
}

bool sd_node_infer(sd_node *node)
{
    struct built_node *built = editable(node);
    if (!built)
        return false;
    sd_ctx *cx = node->cx;
    for (int topic = 0; topic < TOPIC_COUNT; topic++)
        built->notes[topic].count = 0;
    sd_tensor *inputs = scratch(node, built->inputs.count, sizeof(sd_tensor));
    for (size_t i = 0; inputs && i < built->inputs.count; i++)
        inputs[i] = built->inputs.at[i] ? tensor_simplify(cx, built->inputs.at[i]) : NULL;
    const struct rule *rule = find_rule(cx, node->domain, node->op);
    node->attributes_read = scratch(node, built->attributes.count, sizeof(bool));
    node->inputs = inputs;
    built->inferred = inputs && run_rule(node, rule, built->outputs);
    node->inputs = built->inputs.at;
    if (rule && built->inferred && !node->gave_up.text)
        note_unread_attributes(node);
    node->attributes_read = NULL;
    arena_free(cx, &node->scratch);
    if (sd_status(cx) == SD_ERR_IMPOSSIBLE)
        prefix_error(cx, "%s cannot run: ", built->op);
    complete_notes(built);
    return !failed(cx);
}

sd_tensor sd_node_output(sd_node *node, size_t index)
{
    struct built_node *built = editable(node);
    if (built && built->inferred && index < (size_t)node->output_count)
        return built->outputs[index];
    if (built)
        record_error(node->cx, SD_ERR_ARGUMENT, "the node has no inferred output %zu", index);
    return NULL;
}

sd_notes sd_node_notes(sd_node *node, sd_topic topic)
{
    struct built_node *built = editable(node);
    return built && (unsigned)topic < TOPIC_COUNT ? &built->notes[topic] : NULL;
}
