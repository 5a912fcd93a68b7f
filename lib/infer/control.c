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

static bool constants_differ(const sd_ctx *cx, sd_shape a, sd_shape b)
{
    for (int axis = 0; axis < a.rank && axis < b.rank; axis++)
        if (a.dims[axis] != b.dims[axis] &&
            (expr_is_constant(cx, a.dims[axis]) || expr_is_constant(cx, b.dims[axis])))
            return true;
    return a.rank != b.rank;
}

/* Before opset 11, onnxruntime infers that what is true of one branch's output is true of both. */
static void compare_branches(sd_node *n, const sd_tensor *yes, const sd_tensor *no)
{
    for (int i = 0; n->opset < 11 && i < n->output_count && !failed(n->cx); i++)
        if (constants_differ(n->cx, yes[i]->shape, no[i]->shape))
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

/* Infers a branch under its own facts. Returns false, with no error, if it can never run. */
static bool try_branch(struct pass *pass, sd_node *n, const struct graph *branch, sd_cond entered,
                       sd_tensor *outputs)
{
    struct region region = region_open(pass, n, branch);
    bool possible = require(n->cx, entered, NULL);
    if (possible)
        infer_subgraph(pass, n, branch);
    for (int i = 0; possible && i < n->output_count; i++)
        outputs[i] = output_of(pass, branch, (size_t)i);
    possible &= !recover(n->cx, SD_ERR_IMPOSSIBLE);
    if (possible && !failed(n->cx))
        region_close(&region, entered);
    else
        region_discard(&region);
    return possible;
}

/* A dim that is `yes` where the test is 1 and `no` where it is 0, or poison. */
static sd_expr either(sd_ctx *cx, sd_expr test, sd_expr yes, sd_expr no)
{
    /* A formula from one branch may divide by zero in the other. */
    if (yes == no || !test || !yes || !no ||
        (expr_flags(cx, yes) | expr_flags(cx, no)) & HAS_PARTIAL)
        return yes == no ? yes : SD_POISON;
    sd_cond same = sd_compare(cx, yes, SD_EQ, no), taken = sd_compare(cx, test, SD_GE, ONE);
    if (holds(cx, sd_or(cx, same, sd_not(cx, taken))))
        return no;
    return holds(cx, sd_or(cx, same, taken)) ? yes : choose(cx, test, yes, no);
}

static void output_joined(sd_node *n, int index, sd_expr test, sd_tensor yes, sd_tensor no)
{
    sd_ctx *cx = n->cx;
    struct sd_description both = *tensor_join(cx, yes, no);
    struct dims dims = dims_of(both.shape);
    for (int axis = 0; axis < dims.rank; axis++)
        dims.at[axis] = either(cx, test, yes->shape.dims[axis], no->shape.dims[axis]);
    if (has_rank(&both))
        both.shape = shape_of(&dims);
    else if (both.container == SD_TENSOR)
        both.elements.total = either(cx, test, element_count(cx, yes), element_count(cx, no));
    if (!test)
        both.elements.cause = first_cause(both.elements.cause, n->cause);
    output_tensor(n, index, tensor_intern(cx, &both));
    n->reason = "the branches differ";
}

void infer_if(sd_ctx *cx, sd_node *n, void *pass)
{
    const struct graph *branches[] = {graph_attribute(n, "else_branch", 0, n->output_count),
                                      graph_attribute(n, "then_branch", 0, n->output_count)};
    sd_tensor *outputs = scratch(n, 2 * (size_t)n->output_count, sizeof(sd_tensor));
    sd_expr test = input(n, 0)->dtype == SD_BOOL ? sd_tensor_value(cx, input(n, 0), 0) : SD_POISON;
    if (!branches[0] || !branches[1] || failed(cx))
        return;
    sd_tensor *no = outputs, *yes = outputs + n->output_count;
    sd_cond when[] = {test ? sd_compare(cx, test, SD_EQ, ZERO) : &cond_true,
                      test ? sd_compare(cx, test, SD_GE, ONE) : &cond_true};
    int only = test == ZERO ? 0 : test == ONE ? 1 : -1;
    struct region both = region_open(pass, n, NULL);
    if (only < 0 && !try_branch(pass, n, branches[1], when[1], yes))
        only = 0;
    if (only < 0 && !try_branch(pass, n, branches[0], when[0], no))
        only = 1;
    (only < 0 ? region_keep : region_discard)(&both);
    if (only >= 0) {
        need_cond(n, when[only]);
        take_branch(pass, n, branches[only], branches[!only], outputs);
        return;
    }
    compare_branches(n, yes, no);
    bool ranks_differ = false;
    for (int i = 0; i < n->output_count && !failed(cx); i++) {
        output_joined(n, i, test, yes[i], no[i]);
        ranks_differ |=
            has_rank(yes[i]) && has_rank(no[i]) && yes[i]->shape.rank != no[i]->shape.rank;
    }
    if (ranks_differ)
        give_up(n, "the branches differ in rank");
}

void infer_sequence_map(sd_ctx *cx, sd_node *n, void *pass)
{
    const struct graph *body = graph_attribute(n, "body", n->input_count, n->output_count);
    if (!body)
        return;
    struct region region = region_open(pass, n, body);
    n->reason = "the items differ";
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
