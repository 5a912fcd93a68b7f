/* Every operator that has a rule, by domain and name. */
#include "registry/registry.h"
#include "rule/state.h"

// clang-format off
#define FAMILIES(X) \
    X(attention) X(bits) X(cast) X(concat) X(convolution) X(einsum) X(elementwise) \
    X(fused_attention) X(generator) X(image) X(indexing) X(layout) X(matrix) X(ml) \
    X(normalization) X(plugin) X(pooling) X(quantization) X(random) X(recurrent) X(reduce) \
    X(resize) X(scatter) X(selection) X(sequence) X(signal) X(strings) X(training) \
    X(transformer) X(variant)
// clang-format on
#define DECLARE(name) extern const struct family name##_family;
#define LIST(name) &name##_family,

FAMILIES(DECLARE)
const struct family *const families[] = {FAMILIES(LIST) NULL};

const char *const domain_names[] = {[ONNX] = "",
                                    [ONNX_ML] = "ai.onnx.ml",
                                    [ONNX_PREVIEW] = "ai.onnx.preview",
                                    [ONNX_TRAINING] = "ai.onnx.preview.training",
                                    [MICROSOFT] = "com.microsoft",
                                    [NCHWC] = "com.microsoft.nchwc",
                                    [NHWC] = "com.ms.internal.nhwc",
                                    [TENSORRT] = "TRT"};

struct slice short_domain(struct slice domain)
{
    return !domain.size || slice_is(domain, "ai.onnx") ? slice_of("") : domain;
}

static struct rule *look_up(const struct operators *state, struct slice domain, struct slice name)
{
    struct probe probe = table_probe(&state->rule_table, hash_bytes(0, name.at, name.size));
    for (uint32_t id; (id = probe_next(&probe));) {
        struct rule *rule = state->rules.at[id - 1];
        if (slice_is(name, rule->name) && slice_is(domain, rule->domain))
            return rule;
    }
    return NULL;
}

static bool add_rule(sd_ctx *cx, struct rule rule)
{
    struct operators *state = cx->operators;
    struct rule *copy = arena_copy(cx, &state->rule_arena, &rule, sizeof rule);
    return !failed(cx) && vec_push(cx, &state->rules, copy) &&
           table_insert(cx, &state->rule_table, hash_bytes(0, rule.name, strlen(rule.name)),
                        (uint32_t)state->rules.count);
}

static struct operators *with_built_in_rules(sd_ctx *cx)
{
    enum { ENOUGH = 512 };
    struct operators *state = operators_of(cx);
    if (!state || state->has_built_in_rules)
        return state;
    table_free(cx, &state->rule_table); /* an earlier try may have run out of memory */
    table_reserve(cx, &state->rule_table, ENOUGH);
    for (const struct family *const *family = families; *family; family++)
        for (const struct rule_row *row = (*family)->rows; row < (*family)->rows + (*family)->count;
             row++)
            add_rule(cx, (struct rule){domain_names[row->domain], row->name, row});
    state->has_built_in_rules = !failed(cx);
    return operators_of(cx);
}

const struct rule *find_rule(sd_ctx *cx, struct slice domain, struct slice name)
{
    const struct operators *state = with_built_in_rules(cx);
    return state ? look_up(state, short_domain(domain), name) : NULL;
}

bool sd_register_rule(sd_ctx *cx, const char *domain, const char *op, sd_rule rule, void *data)
{
    if (!op || !rule)
        return fail(cx, SD_ERR_ARGUMENT, "a rule needs an operator and a function");
    const struct operators *state = with_built_in_rules(cx);
    if (!state)
        return false;
    struct slice place = short_domain(slice_of(domain ? domain : ""));
    struct rule *old = look_up(state, place, slice_of(op));
    if (!old)
        return add_rule(cx, (struct rule){slice_copy(cx, &cx->operators->rule_arena, place),
                                          slice_copy(cx, &cx->operators->rule_arena, slice_of(op)),
                                          NULL, rule, data});
    *old = (struct rule){old->domain, old->name, NULL, rule, data};
    return true;
}
