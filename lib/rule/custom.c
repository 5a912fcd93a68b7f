/* A node as callers read it, and as their rules describe its outputs. */
#include "rule/rule.h"

static bool in_rule(sd_node *node)
{
    return node && !failed(node->cx) && transient_allows(node->cx, node->transient) &&
           (node->drafts || fail(node->cx, SD_ERR_ARGUMENT, "only a running rule may do this"));
}

int sd_node_opset(const sd_node *node)
{
    return node ? node->opset : 0;
}

size_t sd_node_input_count(const sd_node *node)
{
    return node ? (size_t)node->input_count : 0;
}

size_t sd_node_output_count(const sd_node *node)
{
    return node ? (size_t)node->output_count : 0;
}

sd_tensor sd_node_input(const sd_node *node, size_t index)
{
    return index < sd_node_input_count(node) ? node->inputs[index] : NULL;
}

static struct attribute attribute_or_empty(const sd_node *node, const char *name,
                                           enum attribute_kind kind, size_t *count)
{
    const struct attribute *attribute = node ? attribute_of_kind(node, name, kind) : NULL;
    if (count)
        *count = attribute ? attribute->count : 0;
    return attribute ? *attribute : (struct attribute){{0}};
}

const int64_t *sd_node_ints(const sd_node *node, const char *name, size_t *count)
{
    return attribute_or_empty(node, name, ATTRIBUTE_INTS, count).ints;
}

const float *sd_node_floats(const sd_node *node, const char *name, size_t *count)
{
    return attribute_or_empty(node, name, ATTRIBUTE_FLOATS, count).floats;
}

const char *sd_node_string(const sd_node *node, const char *name)
{
    const struct slice *text = attribute_or_empty(node, name, ATTRIBUTE_STRINGS, NULL).strings;
    return text ? intern_bytes(node->cx, text->at, text->size) : NULL;
}

sd_tensor sd_node_tensor(const sd_node *node, const char *name)
{
    return attribute_or_empty(node, name, ATTRIBUTE_TENSOR, NULL).tensor;
}

bool sd_node_set_output(sd_node *node, size_t index, sd_tensor output)
{
    if (!in_rule(node) || !tensor_usable(node->cx, output))
        return false;
    if (index < (size_t)node->output_count)
        output_tensor(node, (int)index, output);
    return true;
}

bool sd_node_require(sd_node *node, sd_cond condition)
{
    if (in_rule(node))
        need_cond(node, condition);
    return node && !failed(node->cx);
}

sd_expr sd_node_unknown(sd_node *node, const char *reason)
{
    if (!in_rule(node))
        return SD_POISON;
    return reason ? unknown_because(node, printable(node->cx, slice_of(reason)))
                  : unknown(node, CAUSE_DATA);
}
