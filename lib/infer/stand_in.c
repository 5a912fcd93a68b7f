/* Declared shapes, standing in for what inference does not know. Each rank and dim that is taken is
 * a premise of its own. */
#include "infer/pass.h"

/* One output whose declaration may stand in. */
struct claim {
    struct walk *walk;
    value_id value;
    bool taken;
};

static bool admit(struct claim *claim, int axis)
{
    struct pass *pass = claim->walk->pass;
    struct inference *inf = pass->inf;
    uint64_t key = premise_key(&inf->net->values.at[claim->value], (uint64_t)axis + 1);
    if (map_find(&pass->premises.withdrawn, key))
        warn_of_file(inf->net, format(inf->cx, "the graph contradicts the declared shape of '%s'",
                                      printable(inf->cx, inf->net->values.at[claim->value].name)));
    bool admitted = premise_admit(&pass->premises, key);
    claim->taken |= admitted;
    return admitted;
}

/* The dim that a name was given where it first stood in, or poison. */
static sd_expr earlier_dim(const struct pass *pass, struct slice name)
{
    struct probe probe = table_probe(&pass->stand_in_table, hash_bytes(0, name.at, name.size));
    for (uint32_t id; (id = probe_next(&probe));)
        if (id <= pass->stand_ins.count && slice_equal(pass->stand_ins.at[id - 1].name, name))
            return pass->stand_ins.at[id - 1].dim;
    return SD_POISON;
}

/* What a declared dim says, or poison. */
static sd_expr meaning_of(struct pass *pass, struct declared_dim declared)
{
    struct inference *inf = pass->inf;
    if (is_anonymous(declared.name))
        return declared.size < 0 || declared.name.size ? SD_POISON : sd_int(inf->cx, declared.size);
    sd_expr dim = dim_named(inf, declared.name);
    dim = dim ? dim : earlier_dim(pass, declared.name);
    if (dim)
        return dim;
    struct fraction formula = declared_formula(inf, declared.name);
    return formula.bottom == ONE ? formula.top : SD_POISON;
}

/* The dim for an axis that was inferred as `own`, which is poison if even the rank was unknown. */
static sd_expr stand_in_dim(struct claim *claim, struct declared_dim declared, int axis,
                            sd_expr own)
{
    struct pass *pass = claim->walk->pass;
    sd_node *n = &claim->walk->n;
    sd_ctx *cx = n->cx;
    if (own && !(expr_flags(cx, own) & HAS_HIDDEN))
        return own;
    sd_expr stated = meaning_of(pass, declared);
    if (stated && stated != own && !(own && known(n, own, SD_NE, stated)) && admit(claim, axis))
        return stated;
    own = own ? own : unknown(n, n->cause == CAUSE_NO_RULE ? n->cause : CAUSE_INPUT_SHAPE);
    /* In a subgraph, an unknown may differ from one iteration to the next. */
    if (!stated && !is_anonymous(declared.name) && !pass->depth &&
        vec_push(cx, &pass->stand_ins, (struct stand_in){declared.name, own}))
        table_insert(cx, &pass->stand_in_table, hash_bytes(0, declared.name.at, declared.name.size),
                     (uint32_t)pass->stand_ins.count);
    return own;
}

static sd_tensor stand_in_tensor(struct claim *claim, const struct declaration *declared,
                                 sd_tensor own)
{
    struct sd_description draft = {.dtype = own->dtype ? own->dtype : declared->dtype,
                                   .shape = own->shape,
                                   .elements.cause = own->elements.cause};
    sd_expr dims[SD_MAX_RANK];
    if (declared->rank != SD_NO_RANK &&
        (has_rank(own) ? own->shape.rank == declared->rank : admit(claim, -1))) {
        for (int axis = 0; axis < declared->rank; axis++)
            dims[axis] = stand_in_dim(claim, declared->dims[axis], axis,
                                      has_rank(own) ? own->shape.dims[axis] : SD_POISON);
        draft.shape = (sd_shape){declared->rank, dims};
    }
    return claim->taken || draft.dtype != own->dtype ? finish_output(&claim->walk->n, &draft) : own;
}

void stand_in_declared(struct walk *walk, const struct graph_node *node, sd_tensor *outputs)
{
    struct inference *inf = walk->pass->inf;
    sd_ctx *cx = inf->cx;
    for (uint32_t i = 0; i < node->output_count && !failed(cx); i++) {
        struct claim claim = {walk, outputs_of(node)[i]};
        struct value *value = &inf->net->values.at[claim.value];
        sd_tensor own = outputs[i];
        if (value->declared && value->declared->container == SD_TENSOR &&
            own->container == SD_TENSOR)
            outputs[i] = stand_in_tensor(&claim, value->declared, own);
        finding_of(inf, value)->stood_in = claim.taken;
        if (outputs[i] == own)
            continue;
        const char *why = !has_rule(inf, node) ? format(cx, ", as %s has no rule",
                                                        printable(cx, node->operation->name))
                                               : "";
        const char *text = format(cx, "the declared %s of '%s'%s", claim.taken ? "shape" : "type",
                                  printable(cx, value->name), why);
        (void)vec_push(cx, &walk->n.notes[SD_ASSUMES], NOTE(.text = text, .origin = node));
    }
}
