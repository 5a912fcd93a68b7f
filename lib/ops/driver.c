/* Runs one rule: sets up its outputs, and sorts out how it ended. */
#include "ops/driver.h"

enum {
    MAX_DIM_WEIGHT = 512,   /* a larger dim is of no use to a reader, and slows every later node */
    MAX_NAMED_ELEMENTS = 8, /* an integer tensor this small may be a shape */
    MAX_MENTIONED_INPUTS = 4
};

static sd_dtype type_by_letter(const sd_node *n, char letter)
{
    static const char letters[] = "bfilsu";
    static const sd_dtype types[] = {SD_BOOL, SD_FLOAT32, SD_INT32, SD_INT64, SD_STRING, SD_UINT8};
    if (letter >= '0' && letter <= '9')
        return input_type(n, letter - '0');
    const char *found = strchr(letters, letter);
    return found ? types[found - letters] : SD_NO_DTYPE;
}

static void start_drafts(sd_node *n, const char *types)
{
    size_t size = (size_t)n->output_count * sizeof *n->drafts;
    n->drafts = arena_alloc(n->cx, &n->scratch, size);
    for (int i = 0; n->drafts && i < n->output_count; i++) {
        n->drafts[i] = unknown_tensor;
        n->drafts[i].dtype = type_by_letter(n, *types);
        types += types[1] != '\0';
    }
}

static sd_expr finish_dim(sd_node *n, sd_expr dim, const char *reason)
{
    sd_ctx *cx = n->cx;
    int64_t size;
    if (dim & 1 && expr_constant(cx, dim) >= 0)
        return dim;
    if (!dim)
        return unknown(n, reason);
    dim = simplify(cx, dim);
    if (expr_weight(cx, dim) > MAX_DIM_WEIGHT)
        return unknown(n, "its formula is too large");
    if (expr_range(cx, dim, ALL_FACTS).low < 0)
        need(n, dim, SD_GE, ZERO);
    if (expr_is_constant(cx, dim) && !sd_to_int(cx, dim, &size))
        reject(n, "a dim of %s does not fit 64 bits", show(cx, dim));
    return dim;
}

static sd_expr wieldy(sd_ctx *cx, sd_expr e)
{
    e = expr_is_inline(e) ? e : simplify(cx, e);
    return expr_weight(cx, e) > MAX_DIM_WEIGHT ? SD_POISON : e;
}

/* An unknown element of a small tensor gets a symbol, so that all its users agree on it. */
static void finish_elements(sd_node *n, struct sd_description *draft, element *values,
                            const char *reason)
{
    int count = trackable_count(n->cx, draft->shape);
    bool named =
        count <= MAX_NAMED_ELEMENTS && (draft->dtype == SD_INT64 || draft->dtype == SD_INT32);
    if (count < 0 || (!draft->values && !named))
        return;
    for (int i = 0; i < count; i++) {
        values[i] = draft->values ? wieldy(n->cx, draft->values[i]) : SD_POISON;
        if (!values[i] && draft->least == draft->most)
            values[i] = draft->least;
        if (!values[i] && named && !draft->least)
            values[i] = unknown_element(n, draft->dtype, reason);
    }
    draft->values = values;
    draft->count = (uint32_t)count;
}

sd_tensor finish_output(sd_node *n, const struct sd_description *draft, const char *reason)
{
    struct sd_description output = *draft;
    sd_expr dims[SD_MAX_RANK], values[SD_MAX_VALUES];
    for (int axis = 0; axis < draft->shape.rank; axis++)
        dims[axis] = finish_dim(n, draft->shape.dims[axis], reason);
    output.shape.dims = dims;
    output.first = output.first ? wieldy(n->cx, output.first) : SD_POISON;
    output.step = output.first ? wieldy(n->cx, output.step) : SD_POISON;
    if (draft->container == SD_TENSOR && dtype_is_integer(draft->dtype)) {
        output.least = wieldy(n->cx, output.least);
        output.most = wieldy(n->cx, output.most);
        finish_elements(n, &output, values, reason);
    }
    return tensor_intern(n->cx, &output);
}

/* Adds the shapes of the node's inputs to the pending error. */
static void mention_inputs(sd_node *n)
{
    sd_ctx *cx = n->cx;
    /* A message of several lines comes from a node in a subgraph, and has that node's inputs. */
    if (sd_status(cx) != SD_ERR_IMPOSSIBLE || strchr(sd_message(cx), '\n'))
        return;
    buffer text = {0};
    buffer_puts(cx, &text, sd_message(cx));
    recover(cx, SD_ERR_IMPOSSIBLE);
    for (int i = 0; i < n->input_count && i < MAX_MENTIONED_INPUTS; i++)
        if (n->inputs[i])
            buffer_puts(cx, &text,
                        format(cx, "\n  input %d: %s", i, show_tensor(cx, n->inputs[i])));
    reject(n, "%.*s", (int)text.count, text.at ? text.at : "");
    vec_free(cx, &text);
}

/* Why a rule stopped, if that costs only its own outputs; the error is then cleared. */
static const char *forgive(sd_node *n, const struct rule *rule)
{
    sd_error error = sd_status(n->cx);
    bool ours = rule->row && (error == SD_ERR_ARGUMENT || error == SD_ERR_ZERO_DIVISION);
    if (error != SD_ERR_LIMIT && !ours)
        return NULL;
    const char *reason = n->gave_up ? n->gave_up : format(n->cx, "%s", sd_message(n->cx));
    if (*reason)
        recover(n->cx, error);
    return reason;
}

bool run_rule(sd_node *n, const struct rule *rule, const char *missing, sd_tensor *outputs)
{
    sd_ctx *cx = n->cx;
    struct arena mark = n->scratch;
    const char *reason = missing;
    n->gave_up = NULL;
    n->reason = DEPENDS_ON_DATA;
    start_drafts(n, rule && rule->row ? rule->row->types : "?");
    if (rule && !failed(cx)) {
        if (rule->row)
            rule->row->rule(cx, n);
        else
            rule->custom(cx, n, rule->data);
        reason = failed(cx) ? forgive(n, rule) : NULL;
    }
    bool rankless = false;
    for (int i = 0; i < n->output_count && !failed(cx); i++) {
        outputs[i] = finish_output(n, &n->drafts[i], n->reason);
        rankless |= outputs[i]->container == SD_TENSOR && !has_rank(outputs[i]);
    }
    if (rankless)
        (void)vec_push(cx, &n->notes[SD_UNKNOWNS],
                       NOTE(.text = reason ? reason : unknown_input, .origin = n->origin));
    mention_inputs(n);
    n->drafts = NULL;
    if (mark.last) /* the first chunk is kept, so that most nodes allocate nothing */
        arena_release(cx, &n->scratch, mark);
    return !failed(cx);
}
