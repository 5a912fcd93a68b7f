/* Declared shapes, standing in for an operator that has no rule. */
#include "infer/pass.h"

static sd_expr stand_in_dim(struct pass *pass, sd_node *n, struct declared_dim declared)
{
    sd_ctx *cx = n->cx;
    struct slice name = declared.name;
    if (is_anonymous(name))
        return declared.size < 0 || name.size ? unknown(n, NO_RULE) : sd_int(cx, declared.size);
    uint64_t hash = hash_bytes(0, name.at, name.size);
    struct probe probe = table_probe(&pass->stand_in_table, hash);
    for (uint32_t id; (id = probe_next(&probe));)
        if (slice_equal(pass->stand_ins.at[id - 1].name, name))
            return pass->stand_ins.at[id - 1].dim;
    sd_expr dim = dim_named(pass->model, name);
    if (!dim) {
        struct fraction formula = declared_formula(pass->model, name);
        dim = formula.bottom == ONE ? formula.top : unknown(n, NO_RULE);
    }
    /* In a subgraph, an unknown may differ from one iteration to the next. */
    if (!pass->depth && vec_push(cx, &pass->stand_ins, (struct stand_in){name, dim}))
        table_insert(cx, &pass->stand_in_table, hash, (uint32_t)pass->stand_ins.count);
    return dim;
}

void infer_from_declarations(sd_ctx *cx, sd_node *n, void *data)
{
    struct pass *pass = data;
    const struct graph_node *node = n->origin;
    for (int i = 0; i < n->output_count; i++) {
        const struct value *value = &pass->model->values.at[outputs_of(node)[i]];
        const struct declaration *declared = value->declared;
        if (!declared || declared->container != SD_TENSOR)
            continue;
        sd_expr dims[SD_MAX_RANK];
        for (int axis = 0; axis < declared->rank; axis++)
            dims[axis] = stand_in_dim(pass, n, declared->dims[axis]);
        output_type(n, i, declared->dtype);
        output_shape(n, i, (sd_shape){declared->rank, dims});
        pass->model->results.has_stand_ins = true;
        const char *text = format(cx, "the declared %s of '%s', as %s has no rule",
                                  declared->rank == SD_NO_RANK ? "type" : "shape",
                                  printable(cx, value->name), printable(cx, node->operation->name));
        (void)vec_push(cx, &n->notes[SD_ASSUMES], NOTE(.text = text, .origin = node));
    }
    give_up(n, NO_RULE);
}

bool sd_model_trust_declared(sd_model *model, bool trust)
{
    if (!model_idle(model))
        return false;
    model->results.current &= trust == model->trusts_declared;
    model->trusts_declared = trust;
    return true;
}
