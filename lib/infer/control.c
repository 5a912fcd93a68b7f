/* If and SequenceMap. */
#include "infer/pass.h"

const struct rule control_rules[] = {
    {"", "If", .custom = infer_if, .takes_pass = true},
    {"", "Loop", .custom = infer_loop, .takes_pass = true},
    {"", "Scan", .custom = infer_scan, .takes_pass = true},
    {"", "SequenceMap", .custom = infer_sequence_map, .takes_pass = true},
    {NULL},
};

const struct graph *graph_attribute(sd_node *n, const char *name, int inputs, int outputs)
{
    const struct attribute *attribute = attribute_of_kind(n, name, ATTRIBUTE_GRAPH);
    const struct graph *graph = attribute ? attribute->graph : NULL;
    if (!graph)
        give_up(n, "its subgraph is missing");
    else if (inputs < 0 || graph->inputs.count < (size_t)inputs ||
             graph->outputs.count < (size_t)outputs)
        reject(n, "%s has too few inputs or outputs for the node", name);
    return failed(n->cx) ? NULL : graph;
}

static bool shapes_differ(sd_shape a, sd_shape b)
{
    return a.rank != b.rank || (a.rank > 0 && !same_words(a.dims, b.dims, (size_t)a.rank));
}

/* Before opset 11, onnxruntime infers that what is true of one branch's output is true of both.
 * Before 13, it takes an output whose rank it does not know for a scalar, if the other is one. */
static void compare_branches(sd_node *n, const sd_tensor *yes, const sd_tensor *no)
{
    for (int i = 0; n->opset < 13 && i < n->output_count && !failed(n->cx); i++)
        if (n->opset < 11 ? shapes_differ(yes[i]->shape, no[i]->shape)
                          : !yes[i]->shape.rank != !no[i]->shape.rank)
            disputed(n, &cond_true);
}

static void take_branch(struct pass *pass, sd_node *n, const struct graph *taken,
                        const struct graph *other, sd_tensor *outputs)
{
    sd_tensor *unused = outputs + n->output_count;
    pass_over(pass, n, other, unused, (size_t)n->output_count);
    infer_subgraph(pass, n, taken);
    for (int i = 0; i < n->output_count; i++)
        output_tensor(n, i, outputs[i] = output_of(pass, taken, (size_t)i));
    compare_branches(n, outputs, unused);
}

/* Infers a branch under its own facts, and returns what it needs. That is NULL, with no error, if
 * it can never run. */
static sd_cond try_branch(struct pass *pass, sd_node *n, const struct graph *branch,
                          sd_cond entered, sd_tensor *outputs)
{
    struct region region = region_open(pass, n, branch);
    bool possible = require(n->cx, entered, NULL);
    if (possible)
        infer_subgraph(pass, n, branch);
    for (int i = 0; possible && i < n->output_count; i++)
        outputs[i] = output_of(pass, branch, (size_t)i);
    possible &= !recover(n->cx, SD_ERR_IMPOSSIBLE);
    sd_cond needs = needs_since(n, region.mark.notes[SD_REQUIRES], region.newest);
    if (possible && !failed(n->cx))
        region_close(&region, entered);
    else
        region_discard(&region);
    return possible ? needs : NULL;
}

/* A dim that has no formula is at most the larger of the two. */
static sd_tensor with_bounded_dims(sd_node *n, sd_tensor both, sd_tensor yes, sd_tensor no)
{
    sd_ctx *cx = n->cx;
    struct sd_description draft = *both;
    struct dims dims = dims_of(both->shape);
    for (int axis = 0; axis < dims.rank; axis++) {
        if (dims.at[axis])
            continue;
        dims.at[axis] = unknown_because(n, n->reason);
        sd_expr most = sd_max(cx, yes->shape.dims[axis], no->shape.dims[axis]);
        if (most && !(expr_flags(cx, most) & HAS_PARTIAL))
            set_unknown_bound(cx, dims.at[axis], most);
    }
    draft.shape = has_rank(both) ? shape_of(&dims) : both->shape;
    return tensor_intern(cx, &draft);
}

static void join_branches(sd_node *n, sd_expr test, const sd_tensor *yes, const sd_tensor *no)
{
    sd_ctx *cx = n->cx;
    sd_expr flag = test; /* data has no formula, but may yet be found to take one branch */
    bool ranks_differ = false;
    n->reason = "the branches differ";
    for (int i = 0; i < n->output_count && !failed(cx); i++) {
        sd_tensor both =
            with_bounded_dims(n, tensor_either(cx, test, yes[i], no[i]), yes[i], no[i]);
        if (!test)
            both = tensor_with_cause(cx, both, first_cause(both->elements.cause, n->cause));
        if (worth_keeping_apart(yes[i], no[i])) {
            flag = flag ? flag : unknown_up_to(n, ONE, n->cause);
            both = with_cases(cx, both, flag, yes[i], no[i]);
        }
        output_tensor(n, i, both);
        ranks_differ |=
            has_rank(yes[i]) && has_rank(no[i]) && yes[i]->shape.rank != no[i]->shape.rank;
    }
    if (ranks_differ)
        give_up(n, "the branches differ in rank");
}

void infer_if(sd_ctx *cx, sd_node *n, void *pass)
{
    const struct graph *branches[] = {graph_attribute(n, "else_branch", 0, n->output_count),
                                      graph_attribute(n, "then_branch", 0, n->output_count)};
    sd_tensor *outputs = scratch(n, 2 * (size_t)n->output_count, sizeof(sd_tensor));
    sd_expr test = input(n, 0)->dtype == SD_BOOL ? sd_tensor_value(cx, input(n, 0), 0) : SD_POISON;
    if (!branches[0] || !branches[1] || failed(cx))
        return;
    sd_tensor *results[] = {outputs, outputs + n->output_count};
    sd_cond needs[2];
    int only = test == ZERO ? 0 : test == ONE ? 1 : -1;
    struct region both = region_open(pass, n, NULL);
    for (int side = 2; only < 0 && side--;) {
        needs[side] =
            try_branch(pass, n, branches[side], case_condition(cx, test, side), results[side]);
        only = needs[side] ? -1 : !side;
    }
    (only < 0 ? region_keep : region_discard)(&both);
    if (only >= 0) {
        need_cond(n, case_condition(cx, test, only));
        take_branch(pass, n, branches[only], branches[!only], outputs);
        n->work = failed(cx) ? SD_POISON : ONE;
        return;
    }
    n->work = failed(cx) ? SD_POISON : ONE;
    need_by_cases(n, test, needs);
    compare_branches(n, results[1], results[0]);
    join_branches(n, test, results[1], results[0]);
}

static bool is_within(const struct graph *graph, const struct graph *outer)
{
    while (graph && graph != outer)
        graph = graph->parent;
    return graph;
}

static bool was_inferred(const struct inference *inf, const struct graph_node *node)
{
    for (uint32_t i = 0; i < node->output_count; i++)
        if (inf->results.findings[outputs_of(node)[i]].tensor)
            return true;
    return false;
}

/* The outermost subgraph that never runs around one that does not, if it is a branch. */
static const struct graph *dead_branch(const struct inference *inf, const struct graph *graph)
{
    if (graph->in_function)
        return NULL;
    while (graph->holder && !was_inferred(inf, graph->holder))
        graph = graph->parent;
    const struct rule *rule = graph->holder ? rule_of(inf, graph->holder) : NULL;
    return rule && rule->custom == infer_if ? graph : NULL;
}

void pass_over_dead_branches(struct pass *pass, sd_node *n)
{
    struct results *results = &pass->inf->results;
    for (size_t i = results->hazards.count; i-- && !failed(n->cx);) {
        struct hazard hazard = results->hazards.at[i];
        const struct graph *dead = hazard.unentered && holds(n->cx, hazard.when)
                                       ? dead_branch(pass->inf, hazard.graph)
                                       : NULL;
        if (!dead)
            continue;
        for (size_t k = 0; k < results->hazards.count; k++)
            if (is_within(results->hazards.at[k].graph, dead))
                results->hazards.at[k].when = &cond_false;
        n->origin = dead->holder;
        pass_over(pass, n, dead, NULL, 0);
    }
}

void infer_sequence_map(sd_ctx *cx, sd_node *n, void *pass)
{
    const struct graph *body = graph_attribute(n, "body", n->input_count, n->output_count);
    if (!body)
        return;
    struct region region = region_open(pass, n, body);
    n->reason = "the items differ";
    n->work = input(n, 0)->length;
    for (int i = 0; i < n->input_count; i++) {
        sd_tensor x = input(n, i);
        bind_port(pass, body->inputs.at[i],
                  x->container == SD_SEQUENCE ? finish_output(n, x->item) : x);
    }
    infer_subgraph(pass, n, body);
    for (int i = 0; i < n->output_count; i++) {
        sd_tensor item =
            without_locals(&region, tensor_plain(cx, output_of(pass, body, (size_t)i)));
        output_tensor(n, i,
                      &(struct sd_description){SD_SEQUENCE, .shape = unknown_tensor.shape,
                                               .length = input(n, 0)->length, .item = item});
    }
    if (!recover(cx, SD_ERR_IMPOSSIBLE)) {
        region_close(&region, &cond_true);
        return;
    }
    region_discard(&region);
    pass_over(pass, n, body, NULL, 0);
    give_up(n, "its body cannot run, so the sequence must be empty");
}
