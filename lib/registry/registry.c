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

static const struct rule *add_rule(sd_ctx *cx, struct rule rule)
{
    struct operators *state = cx->operators;
    struct rule *copy = arena_copy(cx, &state->rule_arena, &rule, sizeof rule);
    bool added = !failed(cx) && vec_push(cx, &state->rules, copy) &&
                 table_insert(cx, &state->rule_table, hash_bytes(0, rule.name, strlen(rule.name)),
                              (uint32_t)state->rules.count);
    return added ? copy : NULL;
}

enum { SHELVES = 128 };

/* The built-in rows by the start of their names. A small model is inferred in less time than it
 * takes to hash them all. */
struct row_index {
    const struct shelved_row *shelves[SHELVES];
    struct shelved_row {
        const struct rule_row *row;
        const struct shelved_row *next;
    } rows[];
};

/* For a name of two letters or more. */
static size_t shelf_of(const char *name)
{
    return ((size_t)(unsigned char)name[0] * 5 + (unsigned char)name[1]) % SHELVES;
}

static const struct row_index *index_rows(sd_ctx *cx)
{
    size_t count = 0;
    for (const struct family *const *family = families; *family; family++)
        count += (*family)->count;
    struct row_index *index = heap_zeroed(cx, sizeof *index + count * sizeof *index->rows);
    for (const struct family *const *family = families; index && *family; family++) {
        for (size_t i = 0; i < (*family)->count; i++) {
            const struct shelved_row **shelf = &index->shelves[shelf_of((*family)->rows[i].name)];
            index->rows[--count] = (struct shelved_row){&(*family)->rows[i], *shelf};
            *shelf = &index->rows[count];
        }
    }
    return index;
}

static const struct rule_row *find_row(sd_ctx *cx, struct slice domain, struct slice name)
{
    struct operators *state = cx->operators;
    if (name.size < 2 || !(state->row_index || (state->row_index = index_rows(cx))))
        return NULL;
    for (const struct shelved_row *at = state->row_index->shelves[shelf_of(name.at)]; at;
         at = at->next)
        if (slice_is(name, at->row->name) && slice_is(domain, domain_names[at->row->domain]))
            return at->row;
    return NULL;
}

const struct rule *find_rule(sd_ctx *cx, struct slice domain, struct slice name)
{
    const struct operators *state = operators_of(cx);
    if (!state)
        return NULL;
    domain = short_domain(domain);
    const struct rule *rule = look_up(state, domain, name);
    const struct rule_row *row = rule ? NULL : find_row(cx, domain, name);
    return row ? add_rule(cx, (struct rule){domain_names[row->domain], row->name, row}) : rule;
}

bool sd_register_rule(sd_ctx *cx, const char *domain, const char *op, sd_rule rule, void *data)
{
    if (!op || !rule)
        return fail(cx, SD_ERR_ARGUMENT, "a rule needs an operator and a function");
    const struct operators *state = operators_of(cx);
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
