/* Holds the shapes that a file declares against those that were inferred. */
#include "report/audit.h"
#include "report/report.h"

/* The first place where a name that is no formula was declared. */
struct name_use {
    struct slice name;
    value_id value;
    int axis;
};

void auditor_finish(struct auditor *auditor)
{
    sd_ctx *cx = auditor->inf->cx;
    if (auditor->has_scope)
        sd_pop(cx);
    table_free(cx, &auditor->table);
    vec_free(cx, &auditor->uses);
}

static const struct name_use *first_use(struct auditor *auditor, struct name_use use)
{
    uint64_t hash = hash_bytes(0, use.name.at, use.name.size);
    struct probe probe = table_probe(&auditor->table, hash);
    for (uint32_t id; (id = probe_next(&probe));)
        if (slice_equal(auditor->uses.at[id - 1].name, use.name))
            return &auditor->uses.at[id - 1];
    if (vec_push(auditor->inf->cx, &auditor->uses, use))
        table_insert(auditor->inf->cx, &auditor->table, hash, (uint32_t)auditor->uses.count);
    return NULL;
}

/* Most declarations are right by their handles, so the conditions are added only when needed. */
static sd_verdict judge(struct auditor *auditor, sd_expr a, sd_expr b, bool may_refute)
{
    sd_ctx *cx = auditor->inf->cx;
    if (a == b)
        return SD_PROVED;
    if (!auditor->has_scope && (auditor->has_scope = sd_push(cx)))
        assume_results(auditor->inf);
    sd_cond same = sd_compare(cx, a, SD_EQ, b);
    /* No run may reach a counterexample in which an unknown takes part. */
    if (!same || !may_refute || same->flags & HAS_HIDDEN)
        return holds(cx, same) ? SD_PROVED : SD_UNKNOWN;
    sd_verdict verdict = sd_prove(cx, same);
    return recover(cx, SD_ERR_CONTRADICTION) ? SD_UNKNOWN : verdict;
}

/* "; at a = 1, b = 2 they are 3 and 4", after a refutation; "" for two constants. */
static const char *evidence(sd_ctx *cx, struct fraction claimed, sd_expr dim)
{
    buffer out = {0};
    expr_list symbols = cond_symbols(cx, cond_guarded(cx, claimed.top, SD_EQ, dim, claimed.bottom));
    for (size_t i = 0; i < symbols.count; i++)
        buffer_puts(cx, &out,
                    format(cx, "%s %s = %s", i ? "," : "; at", show(cx, symbols.at[i]),
                           show(cx, sd_counterexample(cx, symbols.at[i]))));
    if (symbols.count) {
        sd_expr bottom = sd_counterexample(cx, claimed.bottom);
        buffer_puts(cx, &out,
                    format(cx, " they are %s%s%s and %s",
                           show(cx, sd_counterexample(cx, claimed.top)), bottom == ONE ? "" : "/",
                           bottom == ONE ? "" : show(cx, bottom),
                           show(cx, sd_counterexample(cx, dim))));
    }
    vec_free(cx, &symbols);
    const char *text = buffer_finish(cx, &out);
    return text ? text : "";
}

static sd_expr dim_at(const struct inference *inf, value_id value, int axis)
{
    return inf->results.findings[value].tensor->shape.dims[axis];
}

/* What a declared dim claims, whose top is poison for a name that is no formula. */
static struct fraction claim_of(struct inference *inf, struct declared_dim declared)
{
    sd_expr whole =
        declared.name.size ? dim_named(inf, declared.name) : sd_int(inf->cx, declared.size);
    if (whole || name_is_plain(declared.name))
        return (struct fraction){whole, ONE};
    return declared_formula(inf, declared.name);
}

sd_verdict audit_dim(struct auditor *auditor, struct port port, int axis, const char **why)
{
    struct inference *inf = auditor->inf;
    sd_ctx *cx = inf->cx;
    struct declared_dim declared = port.declared->dims[axis];
    if (declared.name.size ? is_anonymous(declared.name) : declared.size < 0)
        return SD_PROVED;
    /* A subgraph's own conditions are not kept, so a counterexample may break them. */
    bool nested = inf->net->values.at[port.value].role & SD_NESTED;
    sd_expr dim = dim_at(inf, port.value, axis);
    struct fraction claimed = claim_of(inf, declared);
    const struct name_use *other = NULL;
    if (!claimed.top) {
        other = first_use(auditor, (struct name_use){declared.name, port.value, axis});
        if (!other)
            return SD_PROVED;
        claimed = (struct fraction){dim_at(inf, other->value, other->axis), ONE};
        nested |= inf->net->values.at[other->value].role & SD_NESTED;
    }
    bool constants = expr_is_constant(cx, dim) && expr_is_constant(cx, claimed.top);
    sd_verdict verdict =
        judge(auditor, claimed.top, sd_mul(cx, dim, claimed.bottom), !nested || constants);
    if (verdict == SD_PROVED || !why)
        return verdict;
    const char *stated = declared.name.size ? printable(cx, declared.name) : show(cx, claimed.top);
    const char *also =
        other ? format(cx, " (as is %s, which is %s)", show_axis(inf, other->value, other->axis),
                       show(cx, shown_dim(inf, claimed.top)))
              : "";
    *why = format(cx, "axis %d is declared %s%s %s is %s%s", axis, stated, also,
                  verdict == SD_REFUTED ? "but" : "and", show(cx, shown_dim(inf, dim)),
                  verdict == SD_REFUTED ? evidence(cx, claimed, dim) : "");
    return verdict;
}

static const char *type_name(sd_dtype dtype)
{
    return sd_dtype_name(dtype) ? sd_dtype_name(dtype) : "another type";
}

/* How the declared type is false, or NULL. Runtimes let an optional stand for what it holds. */
static const char *type_fault(sd_ctx *cx, const struct declaration *declared, sd_tensor tensor)
{
    static const char *const kinds[] = {
        [SD_TENSOR] = "a tensor", [SD_SEQUENCE] = "a sequence", [SD_MAP] = "a map"};
    if (!tensor || !(tensor->container || tensor->dtype) || tensor->container == SD_OPTIONAL ||
        declared->container == SD_OPTIONAL)
        return NULL;
    if (declared->container != tensor->container)
        return format(cx, "it is declared %s but is %s", kinds[declared->container],
                      kinds[tensor->container]);
    if (declared->dtype && tensor->dtype && declared->dtype != tensor->dtype)
        return format(cx, "it is declared %s but is %s", type_name(declared->dtype),
                      type_name(tensor->dtype));
    return NULL;
}

static struct sd_remark audit_shape(struct auditor *auditor, struct port port)
{
    sd_ctx *cx = auditor->inf->cx;
    const struct declaration *declared = port.declared;
    sd_tensor tensor = auditor->inf->results.findings[port.value].tensor;
    const struct graph_node *producer = auditor->inf->net->values.at[port.value].producer;
    if (!tensor || !has_rank(tensor))
        return NOTE(.verdict = SD_UNKNOWN, .text = "its shape is unknown");
    if (producer && !has_rule(auditor->inf, producer))
        return NOTE(.verdict = SD_UNKNOWN, .text = "its operator has no rule");
    if (auditor->inf->results.findings[port.value].stood_in)
        return NOTE(.verdict = SD_UNKNOWN, .text = "it was taken for granted");
    if (declared->rank != tensor->shape.rank)
        return NOTE(.verdict = SD_REFUTED,
                    .text = format(cx, "it is declared with rank %d but is %s", declared->rank,
                                   show_tensor(cx, shown_tensor(auditor->inf, tensor))));
    struct sd_remark note = NOTE(.verdict = SD_PROVED, .text = "confirmed");
    for (int axis = 0; axis < declared->rank; axis++) {
        const char *why = NULL;
        sd_verdict verdict = audit_dim(auditor, port, axis, &why);
        if (verdict != SD_PROVED && note.verdict != SD_REFUTED &&
            (verdict == SD_REFUTED || note.axis < 0))
            note = (struct sd_remark){why, .axis = axis, .verdict = verdict};
    }
    return note;
}

static void audit_ports(struct auditor *auditor, const port_list *ports)
{
    struct inference *inf = auditor->inf;
    for (size_t i = 0; i < ports->count && !failed(inf->cx); i++) {
        struct port port = ports->at[i];
        if (!port.value || !port.declared)
            continue;
        const char *fault =
            type_fault(inf->cx, port.declared, inf->results.findings[port.value].tensor);
        if (!fault && port.declared->rank == SD_NO_RANK)
            continue;
        struct sd_remark note =
            fault ? NOTE(.verdict = SD_REFUTED, .text = fault) : audit_shape(auditor, port);
        note.tensor = name_text(inf->net, inf->net->values.at[port.value].name);
        note.origin = inf->net->values.at[port.value].producer;
        (void)vec_push(inf->cx, &inf->results.audit, with_node(inf, note));
    }
}

sd_notes audit_declarations(struct inference *inf)
{
    struct auditor auditor = {inf};
    inf->results.audit.count = 0;
    for (size_t i = 0; i < inf->net->graphs.count &&
                       inf->net->graphs.at[i]->first_value < inf->net->end_of_graphs;
         i++) {
        audit_ports(&auditor, &inf->net->graphs.at[i]->inner);
        audit_ports(&auditor, &inf->net->graphs.at[i]->outputs);
    }
    auditor_finish(&auditor);
    return failed(inf->cx) ? NULL : &inf->results.audit;
}
