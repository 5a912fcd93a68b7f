/* The cost of what a node holds or calls: branches, the bodies of loops, and functions. */
#include "plan/cost.h"

enum {
    MAX_SUMMED_DEGREE = 4, /* of a polynomial in the trip that is summed by formula */
    MAX_SUMMED_TRIPS = 64  /* that are otherwise summed one by one */
};

/* A node that holds or calls a graph. */
struct holder {
    struct tally *tally;
    sd_node *n;
    const struct graph_node *node;
    struct site site;
};

static sd_expr leave_out_within(struct holder holder, const char *why)
{
    struct sd_remark note = note_at(holder.tally, holder.node, holder.site);
    leave_out(holder.tally, SD_MACS, note, why);
    leave_out(holder.tally, SD_PEAK_BYTES, note, why);
    return ZERO;
}

static bool has_results(const struct inference *inf, const struct graph *graph)
{
    for (value_id id = graph->first_value; id < graph->end_value; id++)
        if (inf->net->values.at[id].producer && inf->results.findings[id].tensor)
            return true;
    return !graph->node_count;
}

static const struct graph *graph_named(const sd_node *n, const char *name)
{
    const struct attribute *attribute = attribute_of_kind(n, name, ATTRIBUTE_GRAPH);
    return attribute ? attribute->graph : NULL;
}

static bool is_free_of_unknowns(struct ceiling *ceiling, sd_expr e)
{
    expr_list symbols = expr_symbols(ceiling->inf->cx, e);
    bool free = e != SD_POISON;
    for (size_t i = 0; i < symbols.count; i++)
        free &= !(expr_flags(ceiling->inf->cx, symbols.at[i]) & HAS_HIDDEN) ||
                map_find(&ceiling->kept, symbols.at[i]);
    vec_free(ceiling->inf->cx, &symbols);
    return free;
}

/* ---- Repeating ---- */

/* How often a graph runs. */
struct repetition {
    sd_expr times;   /* never negative */
    sd_expr counter; /* the unknown that counts from 0, or poison */
    bool is_bound;   /* it may run fewer times */
};

/* The degree of `e` as a polynomial in the counter; too large if it is none. */
static unsigned degree_in(sd_ctx *cx, sd_expr e, sd_expr counter)
{
    unsigned highest = 0;
    struct poly poly = expr_poly(cx, e);
    FOR_TERMS (term, poly) {
        unsigned degree = 0;
        for (unsigned i = 0; i < expr_degree(cx, term->monomial); i++) {
            sd_expr atom = monomial_atoms(cx, term->monomial)[i];
            degree += atom == counter ? 1 : expr_contains(cx, atom, counter) ? MAX_DEGREE : 0;
        }
        highest = degree > highest ? degree : highest;
    }
    return highest;
}

/* Newton's formula: the sum of f(t) for t < T is that of C(T, k + 1) times f's kth difference at
 * 0. */
static sd_expr sum_of_polynomial(sd_ctx *cx, sd_expr f, struct repetition repetition)
{
    sd_expr total = ZERO, falling = ONE, counter = repetition.counter;
    for (num k = 0, factorial = 1; f && f != ZERO && k <= MAX_SUMMED_DEGREE; k++) {
        falling = sd_mul(cx, falling, expr_offset(cx, repetition.times, -k));
        factorial *= k + 1;
        sd_expr term = sd_mul(cx, falling, expr_with(cx, f, counter, ZERO));
        total = sd_add(cx, total, sd_floordiv(cx, term, expr_num(cx, factorial)));
        f = sd_sub(cx, expr_with(cx, f, counter, expr_offset(cx, counter, 1)), f);
    }
    return total;
}

/* The sum of `each` over all the times, or a bound on it, or poison. */
static sd_expr repeated(struct holder holder, sd_expr each, struct repetition repetition)
{
    sd_ctx *cx = holder.n->cx;
    if (repetition.is_bound)
        each = expr_positive_part(cx, each, ALL_FACTS);
    if (!repetition.counter || !expr_contains(cx, each, repetition.counter))
        return sd_mul(cx, each, repetition.times);
    if (degree_in(cx, each, repetition.counter) <= MAX_SUMMED_DEGREE)
        return sum_of_polynomial(cx, each, repetition);
    if (expr_is_small_int(repetition.times) &&
        expr_constant(cx, repetition.times) <= MAX_SUMMED_TRIPS) {
        sd_expr total = ZERO;
        for (num trip = 0; trip < expr_constant(cx, repetition.times); trip++)
            total = sd_add(cx, total, expr_with(cx, each, repetition.counter, DIM(trip)));
        return total;
    }
    struct ceiling any_trip = {holder.tally->inf, holder.tally->of_macs.bounded, holder.node};
    sd_expr most = bound_at(&any_trip, each, (struct site){.conditional = true});
    ceiling_free(&any_trip);
    return most ? sd_mul(cx, most, repetition.times) : SD_POISON;
}

static sd_expr tally_repeated(struct holder holder, const struct graph *graph, struct site site,
                              struct repetition repetition)
{
    struct sd_note_list *nodes = &holder.tally->cost->breakdowns[SD_NODE_MACS];
    size_t first = nodes->count;
    sd_expr total = repeated(holder, tally_graph(holder.tally, graph, site), repetition);
    for (size_t i = first; i < nodes->count; i++)
        if (nodes->at[i].dim && nodes->at[i].dim != ZERO)
            nodes->at[i].dim = repeated(holder, nodes->at[i].dim, repetition);
    if (!total)
        leave_out(holder.tally, SD_MACS, note_at(holder.tally, holder.node, holder.site),
                  "the cost of a trip has no known bound");
    return total ? total : ZERO;
}

/* The site of a subgraph that runs only where `times`, which may be poison, is positive. */
static struct site site_within(struct holder holder, sd_expr times)
{
    sd_ctx *cx = holder.n->cx;
    struct site site = holder.site;
    sd_expr most = size_at(&holder.tally->of_bytes, times, site);
    if (most && known_range(cx, most).low < 1)
        site.presence = sd_mul(cx, site.presence, simplify(cx, sd_min(cx, most, ONE)));
    site.conditional = true;
    site.owns_inputs = true;
    return site;
}

/* ---- If ---- */

static sd_expr tally_branch(struct holder holder, const struct graph *branch, sd_expr taken)
{
    return tally_repeated(holder, branch, site_within(holder, taken), (struct repetition){taken});
}

static sd_expr tally_if(struct holder holder)
{
    struct tally *tally = holder.tally;
    sd_node *n = holder.n;
    const struct graph *yes = graph_named(n, "then_branch"), *no = graph_named(n, "else_branch");
    sd_expr test =
        input_type(n, 0) == SD_BOOL ? sd_tensor_value(n->cx, n->inputs[0], 0) : SD_POISON;
    bool may_be_yes = yes && has_results(tally->inf, yes),
         may_be_no = no && has_results(tally->inf, no);
    if (!yes || !no || !work_of(tally->inf, holder.node))
        return leave_out_within(holder, "a branch was not inferred");
    if (test == ONE || test == ZERO || !may_be_yes || !may_be_no)
        return tally_branch(holder, test == ONE || (test != ZERO && may_be_yes) ? yes : no, ONE);
    if (is_free_of_unknowns(&tally->of_macs, test) && !(expr_flags(n->cx, test) & HAS_PARTIAL)) {
        sd_expr macs = tally_branch(holder, yes, test);
        return sd_add(n->cx, macs, tally_branch(holder, no, sd_sub(n->cx, ONE, test)));
    }
    sd_expr macs = tally_branch(holder, yes, ONE), other = tally_branch(holder, no, ONE);
    struct sd_remark note = NOTE(.text = "either branch may be taken", .origin = holder.node);
    note_bounded(&tally->of_bytes, note);
    if (macs != other)
        note_bounded(&tally->of_macs, note);
    return larger(n, macs, other);
}

/* ---- Loop, Scan and SequenceMap ---- */

static sd_expr counter_of(const struct inference *inf, const struct graph *body)
{
    sd_tensor first = inf->results.findings[body->inputs.at[0].value].tensor;
    sd_expr counter = first ? sd_tensor_value(inf->cx, first, 0) : SD_POISON;
    return expr_kind(inf->cx, counter) == NODE_SYMBOL && expr_flags(inf->cx, counter) & HAS_HIDDEN
               ? counter
               : SD_POISON;
}

static sd_expr tally_body(struct holder holder, bool is_loop)
{
    struct tally *tally = holder.tally;
    sd_ctx *cx = holder.n->cx;
    const struct graph *body = graph_named(holder.n, "body");
    sd_expr trips = work_of(tally->inf, holder.node);
    trips = trips ? simplify(cx, trips) : SD_POISON;
    if (trips == ZERO)
        return ZERO;
    if (!body || !trips || !has_results(tally->inf, body))
        return leave_out_within(holder, "its body was not inferred");
    struct site site = site_within(holder, trips);
    struct repetition repetition = {size_at(&tally->of_macs, trips, holder.site),
                                    .is_bound = !is_free_of_unknowns(&tally->of_macs, trips)};
    /* A cost need not make sense at a trip that is not made, so only known trips are summed. */
    if (is_loop && !repetition.is_bound)
        repetition.counter = counter_of(tally->inf, body);
    if (repetition.counter)
        map_put(cx, &tally->of_macs.kept, repetition.counter, true);
    if (repetition.times)
        return tally_repeated(holder, body, site, repetition);
    struct sd_note_list *nodes = &tally->cost->breakdowns[SD_NODE_MACS];
    size_t first = nodes->count;
    if (tally_graph(tally, body, site) != ZERO)
        leave_out(tally, SD_MACS, note_at(tally, holder.node, holder.site),
                  "its trips have no known bound");
    for (size_t i = first; i < nodes->count; i++)
        nodes->at[i].dim = nodes->at[i].dim == ZERO ? ZERO : SD_POISON;
    return ZERO;
}

/* ---- Functions ---- */

/* Infers the body for this call. All that it needs is known already, and is not noted again. */
static bool infer_again(struct pass *pass, sd_node *n, const struct graph *body)
{
    sd_ctx *cx = n->cx;
    struct mark mark = mark_of(pass);
    if (!sd_push(cx))
        return false;
    for (size_t i = 0; i < body->inputs.count; i++)
        bind_port(pass, body->inputs.at[i], has_input(n, (int)i) ? n->inputs[i] : NULL);
    infer_subgraph(pass, n, body);
    sd_pop(cx);
    forget_since(pass, mark);
    return !recover(cx, GAVE_UP) && !recover(cx, SD_ERR_IMPOSSIBLE) && !recover(cx, SD_ERR_LIMIT);
}

static sd_expr tally_call(struct holder holder)
{
    struct pass *pass = &holder.tally->pass;
    struct call call = {holder.n, holder.node->operation->function, pass->call};
    for (const struct call *outer = pass->call; outer; outer = outer->outer)
        if (outer->function == call.function)
            return leave_out_within(holder, "the function calls itself");
    struct site site = holder.site;
    site.prefix = format(holder.n->cx, "%s/", note_at(holder.tally, holder.node, site).node);
    site.owns_inputs = false;
    pass->call = &call;
    bool inferred = infer_again(pass, holder.n, call.function->body);
    pass->depth++;
    sd_expr macs = inferred ? tally_graph(holder.tally, call.function->body, site) : SD_POISON;
    pass->depth--;
    pass->call = call.outer;
    return inferred ? macs : leave_out_within(holder, "its body was not inferred");
}

bool fills_outputs_within(const struct tally *tally, const struct graph_node *node)
{
    const struct rule *rule = rule_of(tally->inf, node);
    return rule && rule->takes_pass && rule->custom != infer_if;
}

sd_expr tally_within(struct tally *tally, sd_node *n, const struct graph_node *node,
                     struct site site)
{
    struct holder holder = {tally, n, node, site};
    const struct rule *rule = rule_of(tally->inf, node);
    if (!n)
        return SD_POISON;
    if (!rule && node->operation->function)
        return tally_call(holder);
    if (!node->has_subgraph)
        return ZERO;
    if (!rule || !rule->takes_pass)
        return leave_out_within(holder, "its subgraphs are not inferred");
    tally->pass.depth++;
    sd_expr macs = rule->custom == infer_if ? tally_if(holder)
                                            : tally_body(holder, rule->custom == infer_loop);
    tally->pass.depth--;
    return macs;
}
