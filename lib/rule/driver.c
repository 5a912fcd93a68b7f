/* Runs one rule: sets up its outputs, and sorts out how it ended. */
#include "rule/driver.h"
#include "rule/cases.h"
#include "rule/state.h"

enum {
    MAX_DIM_WEIGHT = 512,   /* a larger dim is of no use to a reader, and slows every later node */
    MAX_VAGUE_WEIGHT = 32,  /* the same for one that is built on such a dim */
    TANGLED_WEIGHT = 48,    /* a smaller one is not worth the search for a plainer form */
    MAX_NAMED_ELEMENTS = 8, /* an integer tensor this small may be a shape */
    MAX_MENTIONED_INPUTS = 4
};

static sd_dtype output_type_in(const sd_node *n, const struct rule_row *row, int output)
{
    int at = output < (int)COUNT_OF(row->types) ? output : (int)COUNT_OF(row->types) - 1;
    while (at && !row->types[at])
        at--;
    int type = (int)row->types[at];
    return type <= LIKE(0) ? input_type(n, LIKE(0) - type)
           : type > 0      ? (sd_dtype)type
                           : SD_NO_DTYPE;
}

/* No shape depends on it, so inference goes on. */
static void warn_of_mixed_types(sd_node *n, uint32_t alike)
{
    int first = -1;
    for (int i = 0; i < n->input_count; i++) {
        if (!(alike & INPUT(i < 31 ? i : 31)) || !sd_dtype_name(input_type(n, i)) ||
            n->inputs[i]->container)
            continue;
        first = first < 0 ? i : first;
        if (input_type(n, i) == input_type(n, first))
            continue;
        const char *text = format(
            n->cx, "cannot load: input %d is %s and input %d is %s, but they must have one type",
            first, sd_dtype_name(input_type(n, first)), i, sd_dtype_name(input_type(n, i)));
        (void)vec_push(n->cx, &n->notes[SD_WARNINGS], NOTE(.text = text, .origin = n->origin));
        return;
    }
}

/* Elements are unknown for the reason that the inputs' are, or else because the rule lost them. */
static enum cause cause_of_inputs(sd_node *n)
{
    enum cause cause = CAUSE_NONE;
    for (int i = 0; i < n->input_count && cause != CAUSE_DATA; i++)
        if (n->inputs[i] && (n->inputs[i]->flags & (ALL_TRACKED | HAS_HIDDEN)) != ALL_TRACKED)
            cause = first_cause(cause, cause_of_elements(n->cx, n->inputs[i]));
    if (cause != CAUSE_NONE)
        return cause;
    return dtype_is_real(input_type(n, 0)) ? CAUSE_FLOATS : CAUSE_UNTRACKED;
}

static void start_drafts(sd_node *n, const struct rule_row *row)
{
    size_t size = (size_t)n->output_count * sizeof *n->drafts;
    n->drafts = arena_alloc(n->cx, &n->scratch, size);
    for (int i = 0; n->drafts && i < n->output_count; i++) {
        n->drafts[i] = unknown_tensor;
        n->drafts[i].dtype = row ? output_type_in(n, row, i) : SD_NO_DTYPE;
        n->drafts[i].elements.cause = n->cause;
    }
}

/* Whether a dim is an input's, or the sum of theirs on its axis, and so is known to be a size. */
static bool is_passed_on(sd_node *n, sd_expr dim, int axis)
{
    for (int i = 0; i < n->input_count; i++)
        for (int k = 0; n->inputs[i] && k < n->inputs[i]->shape.rank; k++)
            if (n->inputs[i]->shape.dims[k] == dim)
                return true;
    struct sum sum = sum_start(n->cx);
    for (int i = 0; i < n->input_count; i++)
        if (n->inputs[i] && axis < n->inputs[i]->shape.rank)
            sum_add(&sum, 1, n->inputs[i]->shape.dims[axis]);
    sd_expr total = sum_finish(&sum);
    return !recover(n->cx, SD_ERR_LIMIT) && total == dim;
}

static bool is_unwieldy(sd_ctx *cx, sd_expr dim)
{
    uint32_t weight = expr_weight(cx, dim);
    return weight > MAX_DIM_WEIGHT ||
           (weight > MAX_VAGUE_WEIGHT && cause_of_dim(cx, dim) == CAUSE_TOO_LARGE);
}

static sd_expr finish_dim(sd_node *n, sd_expr given, int axis)
{
    sd_ctx *cx = n->cx;
    int64_t size;
    if (expr_is_small_int(given) && expr_constant(cx, given) >= 0)
        return given;
    if (!given)
        return n->reason ? unknown_because(n, n->reason) : unknown(n, n->cause);
    sd_expr dim = simplify(cx, given);
    bool has_extremum = expr_flags(cx, dim) & HAS_MAX;
    bool is_size = has_extremum && is_passed_on(n, given, axis);
    dim = has_extremum && !is_size && expr_weight(cx, dim) >= TANGLED_WEIGHT ? untangled(cx, dim)
                                                                             : dim;
    if (is_unwieldy(cx, dim))
        return unknown(n, CAUSE_TOO_LARGE);
    if (!is_size && expr_range(cx, dim, ALL_FACTS).low < 0)
        need(n, dim, SD_GE, ZERO);
    if (expr_is_constant(cx, dim) && !sd_to_int(cx, dim, &size))
        reject(n, "a dim of %s does not fit 64 bits", show(cx, dim));
    return dim;
}

static inline sd_expr wieldy(sd_ctx *cx, sd_expr e)
{
    if (expr_is_inline(e))
        return e;
    e = simplify(cx, e);
    return expr_weight(cx, e) > MAX_DIM_WEIGHT ? SD_POISON : e;
}

/* An unknown element of a small tensor gets a symbol, so that all its users agree on it. */
static void finish_elements(sd_node *n, struct sd_description *draft, element *values)
{
    int count = trackable_count(n->cx, draft->shape);
    bool named =
        count <= MAX_NAMED_ELEMENTS && (draft->dtype == SD_INT64 || draft->dtype == SD_INT32);
    if (count < 0 || (!draft->elements.values && !named))
        return;
    for (int i = 0; i < count; i++) {
        element given = draft->elements.values ? draft->elements.values[i] : SD_POISON;
        values[i] = wieldy(n->cx, given);
        if (given && !values[i])
            draft->elements.cause = first_cause(cause_of_dim(n->cx, given), CAUSE_TOO_LARGE);
        if (!values[i] && draft->elements.least == draft->elements.most)
            values[i] = draft->elements.least;
        if (!values[i] && named && !draft->elements.least)
            values[i] = unknown_element(n, draft->dtype, draft->elements.cause);
    }
    draft->elements.values = values;
    draft->elements.count = (uint32_t)count;
}

/* The interned description of which a draft is a plain copy, if that needs no finishing: as with
 * a constant, which is a third of most models' nodes. */
static sd_tensor finished_original(sd_ctx *cx, const struct sd_description *draft)
{
    bool constant =
        (draft->flags & (ALL_TRACKED | SYMBOLIC)) == ALL_TRACKED && draft->elements.values;
    sd_tensor original =
        constant && draft->id > 1 ? cx->operators->tensors.at[draft->id - 2] : NULL;
    return original && original->shape.dims == draft->shape.dims &&
                   original->shape.rank == draft->shape.rank && original->dtype == draft->dtype &&
                   original->elements.values == draft->elements.values
               ? original
               : NULL;
}

sd_tensor finish_output(sd_node *n, const struct sd_description *draft)
{
    sd_tensor original = finished_original(n->cx, draft);
    if (original)
        return original;
    struct sd_description output = *draft;
    sd_expr dims[SD_MAX_RANK], values[SD_MAX_VALUES];
    for (int axis = 0; axis < draft->shape.rank; axis++)
        dims[axis] = finish_dim(n, draft->shape.dims[axis], axis);
    output.shape.dims = dims;
    output.elements.first =
        output.elements.first ? wieldy(n->cx, output.elements.first) : SD_POISON;
    output.elements.step = output.elements.first ? wieldy(n->cx, output.elements.step) : SD_POISON;
    if (draft->container == SD_TENSOR && dtype_is_integer(draft->dtype)) {
        if (output.elements.least) {
            output.elements.least = wieldy(n->cx, output.elements.least);
            output.elements.most = wieldy(n->cx, output.elements.most);
        }
        finish_elements(n, &output, values);
    }
    return tensor_intern(n->cx, &output);
}

/* Adds the shapes of the node's inputs to the pending error. */
static void mention_inputs(sd_node *n)
{
    sd_ctx *cx = n->cx;
    if (sd_status(cx) != SD_ERR_IMPOSSIBLE || n->failed_inside)
        return;
    buffer text = {0};
    buffer_puts(cx, &text, sd_message(cx));
    recover(cx, SD_ERR_IMPOSSIBLE);
    for (int i = 0; i < n->input_count && i < MAX_MENTIONED_INPUTS; i++)
        if (n->inputs[i])
            buffer_puts(cx, &text,
                        format(cx, "\n  input %d: %s%s", i, show_tensor(cx, n->inputs[i]),
                               n->input_name ? format(cx, ", '%s'", n->input_name(n, i)) : ""));
    reject(n, "%.*s", (int)text.count, text.at ? text.at : "");
    vec_free(cx, &text);
}

/* A limit costs only the node's own outputs, as does a built-in rule's arithmetic on poison. */
static void conclude_rule(sd_node *n, const struct rule *rule)
{
    sd_error error = sd_status(n->cx);
    if (error == SD_ERR_LIMIT ||
        (rule->row && (error == SD_ERR_ARGUMENT || error == SD_ERR_ZERO_DIVISION))) {
        const char *reason = format(n->cx, "%s", sd_message(n->cx));
        if (*reason && recover(n->cx, error))
            give_up(n, reason);
    }
    recover(n->cx, GAVE_UP);
}

static void note_unknown_rank(sd_node *n, enum cause cause)
{
    struct sd_remark note =
        n->gave_up.text ? n->gave_up : NOTE(.text = cause_text(cause), .cause = cause);
    note.origin = n->origin;
    (void)vec_push(n->cx, &n->notes[SD_UNKNOWNS], note);
}

static void finish_outputs(sd_node *n, const struct rule *rule, sd_tensor *outputs)
{
    bool rankless = false;
    for (int i = 0; i < n->output_count && !failed(n->cx); i++) {
        outputs[i] = finish_output(n, &n->drafts[i]);
        rankless |= outputs[i]->container == SD_TENSOR && !has_rank(outputs[i]);
    }
    if (rankless)
        note_unknown_rank(n, rule ? CAUSE_INPUT_SHAPE : CAUSE_NO_RULE);
}

static void start_rule(sd_node *n, const struct rule *rule)
{
    n->gave_up.text = n->reason = NULL;
    n->disputed = NULL;
    n->split = SD_POISON;
    n->failed_inside = false;
    n->cause = rule ? cause_of_inputs(n) : CAUSE_NO_RULE;
    start_drafts(n, rule ? rule->row : NULL);
}

/* Leaves the drafts unfinished. */
static void apply_rule(sd_node *n, const struct rule *rule)
{
    start_rule(n, rule);
    if (!rule || failed(n->cx))
        return;
    if (rule->row)
        rule->row->infer(n);
    else
        rule->custom(n->cx, n, rule->data);
    if (failed(n->cx))
        conclude_rule(n, rule);
}

/* ---- Running a rule by cases ---- */

static void run_splitting(sd_node *n, const struct rule *rule, int splits, sd_tensor *outputs);

/* The rule's run in one case of a test. */
struct outcome {
    sd_tensor *outputs;
    sd_cond needs, disputed;
};

/* Runs the rule on its inputs as they are under the facts, which make the test `side`. */
static void run_case(sd_node *n, const struct rule *rule, int splits, sd_expr test, int side,
                     sd_tensor *outputs)
{
    const sd_tensor *given = n->inputs;
    sd_tensor *inputs = scratch(n, (size_t)n->input_count, sizeof(sd_tensor));
    for (int i = 0; inputs && i < n->input_count; i++) {
        sd_tensor x = given[i];
        if (x)
            inputs[i] =
                tensor_simplify(n->cx, has_cases(x) && x->test == test ? x->cases[side] : x);
    }
    if (failed(n->cx))
        return;
    n->inputs = inputs;
    run_splitting(n, rule, splits, outputs);
    n->inputs = given;
}

/* The same in a scope of its own. NEVER if the rule cannot run there, and MAYBE if that may be due
 * to something that it assumed. */
static enum truth try_case(sd_node *n, const struct rule *rule, int splits, sd_expr test, int side,
                           struct outcome *outcome)
{
    sd_ctx *cx = n->cx;
    size_t needs = n->notes[SD_REQUIRES].count, assumptions = n->notes[SD_ASSUMES].count;
    sd_cond entered = case_condition(cx, test, side);
    sd_expr newest = cx->series;
    outcome->outputs = scratch(n, (size_t)n->output_count, sizeof(sd_tensor));
    if (failed(cx) || !sd_push(cx))
        return MAYBE;
    bool runs = require(cx, entered, NULL);
    if (runs)
        run_case(n, rule, splits, test, side, outcome->outputs);
    runs &= !recover(cx, SD_ERR_IMPOSSIBLE);
    outcome->needs = needs_since(n, needs, newest);
    outcome->disputed = runs && n->disputed ? n->disputed : &cond_false;
    sd_pop(cx);
    n->notes[SD_REQUIRES].count = needs;
    bool assumed = n->notes[SD_ASSUMES].count > assumptions;
    if (runs)
        assume_where(n, assumptions, entered);
    else
        n->notes[SD_ASSUMES].count = assumptions;
    return failed(cx) ? MAYBE : runs ? ALWAYS : assumed ? MAYBE : NEVER;
}

static void join_outcomes(sd_node *n, sd_expr test, const struct outcome outcomes[2])
{
    sd_ctx *cx = n->cx;
    n->reason = "it depends on the rank of an input";
    for (int i = 0; i < n->output_count && !failed(cx); i++) {
        sd_tensor no = outcomes[0].outputs[i], yes = outcomes[1].outputs[i];
        sd_tensor both = tensor_either(cx, test, yes, no);
        output_tensor(n, i,
                      worth_keeping_apart(yes, no) ? with_cases(cx, both, test, yes, no) : both);
    }
    disputed(n, sd_or(cx, outcomes[0].disputed, outcomes[1].disputed));
    need_by_cases(n, test, (sd_cond[]){outcomes[0].needs, outcomes[1].needs});
}

static void run_both_cases(sd_node *n, const struct rule *rule, int splits, sd_expr test,
                           sd_tensor *outputs)
{
    struct sd_remark why = n->gave_up;
    struct outcome outcomes[2];
    for (int side = 2; side--;) {
        enum truth runs = try_case(n, rule, splits, test, side, &outcomes[side]);
        if (runs == NEVER) {
            need_cond(n, case_condition(n->cx, test, !side));
            run_case(n, rule, splits, test, !side, outputs);
        } else if (runs == MAYBE) {
            run_splitting(n, rule, 0, outputs);
        }
        if (runs != ALWAYS)
            return;
    }
    start_rule(n, rule);
    n->gave_up = why;
    join_outcomes(n, test, outcomes);
    finish_outputs(n, rule, outputs);
}

static sd_expr test_of_inputs(const sd_node *n)
{
    for (int i = 0; i < n->input_count; i++)
        if (n->inputs[i] && has_cases(n->inputs[i]))
            return n->inputs[i]->test;
    return SD_POISON;
}

static void merge_cases_of_inputs(sd_node *n)
{
    sd_tensor *inputs = scratch(n, (size_t)n->input_count, sizeof(sd_tensor));
    for (int i = 0; inputs && i < n->input_count; i++)
        inputs[i] = n->inputs[i] ? without_cases(n->cx, n->inputs[i]) : NULL;
    n->inputs = inputs ? inputs : n->inputs;
}

static void run_splitting(sd_node *n, const struct rule *rule, int splits, sd_tensor *outputs)
{
    const sd_tensor *given = n->inputs;
    sd_expr test = rule && rule->takes_cases ? SD_POISON : test_of_inputs(n);
    n->gave_up.text = NULL;
    if (!test || !splits) {
        if (test)
            merge_cases_of_inputs(n);
        n->splits_left = splits;
        apply_rule(n, rule);
        test = n->split;
    }
    if (test && !failed(n->cx))
        run_both_cases(n, rule, splits - 1, test, outputs);
    else
        finish_outputs(n, rule, outputs);
    n->inputs = given;
}

bool run_rule(sd_node *n, const struct rule *rule, sd_tensor *outputs)
{
    struct arena mark = n->scratch;
    bool built_in = rule && rule->row;
    n->transient = n->cx->transient;
    if (built_in && rule->row->alike && !failed(n->cx))
        warn_of_mixed_types(n, rule->row->alike);
    run_splitting(n, rule, built_in ? MAX_CASE_DEPTH : 0, outputs);
    mention_inputs(n);
    n->drafts = NULL;
    if (mark.last) /* the first chunk is kept, so that most nodes allocate nothing */
        arena_release(n->cx, &n->scratch, mark);
    return !failed(n->cx);
}
