/* A node as callers read it, and as their rules describe its outputs. */
#include "rule/rule.h"

#include <symdim/plan.h>

static bool in_rule(sd_node *node)
{
    return node && !failed(node->cx) && transient_allows(node->cx, node->transient) &&
           (node->drafts || fail(node->cx, SD_ERR_ARGUMENT, "only a running rule may do this"));
}

static const char *text_of(const sd_node *node, struct slice text)
{
    return intern_bytes(node->cx, text.at, text.size);
}

const char *sd_node_operator(const sd_node *node)
{
    return node ? text_of(node, node->op) : NULL;
}

const char *sd_node_domain(const sd_node *node)
{
    return node ? text_of(node, node->domain) : NULL;
}

size_t sd_node_attribute_count(const sd_node *node)
{
    return node ? (size_t)node->attribute_count : 0;
}

const char *sd_node_attribute(const sd_node *node, size_t index, sd_attribute_kind *kind)
{
    static const sd_attribute_kind kinds[ATTRIBUTE_REFERENCE + 1][2] = {
        [ATTRIBUTE_INTS] = {SD_ATTRIBUTE_INT, SD_ATTRIBUTE_INTS},
        [ATTRIBUTE_FLOATS] = {SD_ATTRIBUTE_FLOAT, SD_ATTRIBUTE_FLOATS},
        [ATTRIBUTE_STRINGS] = {SD_ATTRIBUTE_STRING, SD_ATTRIBUTE_STRINGS},
        [ATTRIBUTE_TENSOR] = {SD_ATTRIBUTE_TENSOR},
        [ATTRIBUTE_GRAPH] = {SD_ATTRIBUTE_GRAPH}};
    if (index >= sd_node_attribute_count(node))
        return NULL;
    if (kind)
        *kind = kinds[node->attributes[index].kind][node->attributes[index].is_list];
    return text_of(node, node->attributes[index].name);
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

const char *sd_node_string_at(const sd_node *node, const char *name, size_t index)
{
    size_t count;
    const struct slice *texts = attribute_or_empty(node, name, ATTRIBUTE_STRINGS, &count).strings;
    return index < count ? text_of(node, texts[index]) : NULL;
}

const char *sd_node_string(const sd_node *node, const char *name)
{
    return sd_node_string_at(node, name, 0);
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

bool sd_node_set_macs(sd_node *node, sd_expr macs)
{
    if (!in_rule(node) || !expr_usable(node->cx, macs))
        return false;
    node->work = macs;
    return expr_range(node->cx, macs, DECLARED_BOUNDS).high >= 0 ||
           fail(node->cx, SD_ERR_ARGUMENT, "a cost cannot be %s", show(node->cx, macs));
}

sd_expr sd_node_unknown(sd_node *node, const char *reason)
{
    if (!in_rule(node))
        return SD_POISON;
    return reason ? unknown_because(node, printable(node->cx, slice_of(reason)))
                  : unknown(node, CAUSE_DATA);
}
