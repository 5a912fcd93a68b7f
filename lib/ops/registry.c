/* Every operator that has a rule, by domain and name. */
#include "ops/driver.h"
#include "ops/state.h"

extern const struct family attention_family;
extern const struct family cast_family;
extern const struct family convolution_family;
extern const struct family einsum_family;
extern const struct family elementwise_family;
extern const struct family fused_attention_family;
extern const struct family generator_family;
extern const struct family image_family;
extern const struct family indexing_family;
extern const struct family layout_family;
extern const struct family concat_family;
extern const struct family loss_family;
extern const struct family matrix_family;
extern const struct family microsoft_convolution_family;
extern const struct family microsoft_elementwise_family;
extern const struct family microsoft_generator_family;
extern const struct family microsoft_image_family;
extern const struct family microsoft_indexing_family;
extern const struct family microsoft_layout_family;
extern const struct family microsoft_matrix_family;
extern const struct family microsoft_normalization_family;
extern const struct family microsoft_pooling_family;
extern const struct family microsoft_quantization_family;
extern const struct family microsoft_recurrent_family;
extern const struct family microsoft_selection_family;
extern const struct family microsoft_signal_family;
extern const struct family microsoft_strings_family;
extern const struct family ml_family;
extern const struct family nchwc_convolution_family;
extern const struct family nchwc_image_family;
extern const struct family nchwc_pooling_family;
extern const struct family normalization_family;
extern const struct family pooling_family;
extern const struct family preview_attention_family;
extern const struct family quantization_family;
extern const struct family random_family;
extern const struct family recurrent_family;
extern const struct family reduce_family;
extern const struct family resize_family;
extern const struct family selection_family;
extern const struct family sequence_family;
extern const struct family signal_family;
extern const struct family strings_family;
extern const struct family training_family;
extern const struct family transformer_family;

const struct family *const families[] = {
    &attention_family,
    &cast_family,
    &convolution_family,
    &einsum_family,
    &elementwise_family,
    &fused_attention_family,
    &generator_family,
    &image_family,
    &indexing_family,
    &layout_family,
    &concat_family,
    &loss_family,
    &matrix_family,
    &microsoft_convolution_family,
    &microsoft_elementwise_family,
    &microsoft_generator_family,
    &microsoft_image_family,
    &microsoft_indexing_family,
    &microsoft_layout_family,
    &microsoft_matrix_family,
    &microsoft_normalization_family,
    &microsoft_pooling_family,
    &microsoft_quantization_family,
    &microsoft_recurrent_family,
    &microsoft_selection_family,
    &microsoft_signal_family,
    &microsoft_strings_family,
    &ml_family,
    &nchwc_convolution_family,
    &nchwc_image_family,
    &nchwc_pooling_family,
    &normalization_family,
    &pooling_family,
    &preview_attention_family,
    &quantization_family,
    &random_family,
    &recurrent_family,
    &reduce_family,
    &resize_family,
    &selection_family,
    &sequence_family,
    &signal_family,
    &strings_family,
    &training_family,
    &transformer_family,
    NULL,
};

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
    struct rule *copy = arena_copy(cx, &cx->arena, &rule, sizeof rule);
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
        for (const struct rule_row *row = (*family)->rows; row->name; row++)
            add_rule(cx, (struct rule){(*family)->domain, row->name, row});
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
        return add_rule(cx,
                        (struct rule){slice_copy(cx, &cx->arena, place),
                                      slice_copy(cx, &cx->arena, slice_of(op)), NULL, rule, data});
    *old = (struct rule){old->domain, old->name, NULL, rule, data};
    return true;
}
