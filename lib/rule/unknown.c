/* Unknowns: making them, and remembering their causes and bounds. */
#include "rule/rule.h"

const char *cause_text(enum cause cause)
{
    static const char *const texts[] = {
        [CAUSE_DATA] = "depends on data",
        [CAUSE_RANDOM] = "depends on random numbers",
        [CAUSE_UNREAD] = "depends on external data that could not be read",
        [CAUSE_LOOP] = "it changes from one iteration to the next",
        [CAUSE_NO_RULE] = "there is no rule for this operator",
        [CAUSE_INPUT_SHAPE] = "an input's shape is unknown",
        [CAUSE_TOO_LARGE] = "its formula is too large",
        [CAUSE_OTHER] = "depends on another unknown",
        [CAUSE_UNTRACKED] = "depends on elements that are not tracked",
        [CAUSE_FLOATS] = "depends on floats that are not known exactly",
        [CAUSE_NONE] = "no formula is known for it"};
    return texts[cause];
}

static void remember(sd_ctx *cx, sd_expr symbol, enum cause cause, sd_expr most)
{
    struct memo *memo = failed(cx) ? NULL : expr_memo(cx, symbol);
    if (memo) {
        memo->cause = (uint8_t)(cause + 1);
        memo->most = most;
    }
}

static enum cause cause_of_symbol(const sd_ctx *cx, sd_expr symbol)
{
    uint8_t cause = memo_of(cx, symbol)->cause;
    return cause ? (enum cause)(cause - 1) : CAUSE_OTHER;
}

sd_expr unknown_bound(const sd_ctx *cx, sd_expr symbol)
{
    return memo_of(cx, symbol)->most;
}

enum cause cause_of_dim(sd_ctx *cx, sd_expr dim)
{
    enum cause cause = CAUSE_NONE;
    if (!(expr_flags(cx, dim) & HAS_HIDDEN))
        return cause;
    if (expr_kind(cx, dim) == NODE_SYMBOL)
        return first_cause(cause, cause_of_symbol(cx, dim));
    expr_list symbols = expr_symbols(cx, dim);
    for (size_t i = 0; i < symbols.count; i++)
        if (expr_flags(cx, symbols.at[i]) & HAS_HIDDEN)
            cause = first_cause(cause, cause_of_symbol(cx, symbols.at[i]));
    vec_free(cx, &symbols);
    return cause;
}

struct search {
    sd_ctx *cx;
    enum cause cause;
};

static sd_expr look_at(void *data, sd_expr dim, enum dim_place place)
{
    struct search *search = data;
    (void)place;
    search->cause = first_cause(search->cause, cause_of_dim(search->cx, dim));
    return dim;
}

enum cause cause_of_elements(sd_ctx *cx, sd_tensor tensor)
{
    struct search search = {cx, tensor->flags & ALL_TRACKED ? CAUSE_NONE : tensor->elements.cause};
    if (tensor->flags & HAS_HIDDEN && search.cause != CAUSE_DATA)
        tensor_map_dims(cx, tensor, look_at, &search);
    return search.cause;
}

enum cause input_cause(sd_node *n, int index)
{
    return cause_of_elements(n->cx, input(n, index));
}

static sd_expr new_unknown(sd_node *n, num low, enum cause cause, const char *reason)
{
    sd_expr symbol = expr_hidden_symbol(n->cx, low);
    remember(n->cx, symbol, first_cause(cause, CAUSE_UNTRACKED), SD_POISON);
    (void)vec_push(n->cx, &n->notes[SD_UNKNOWNS],
                   NOTE(.text = reason, .cause = cause, .dim = symbol, .origin = n->origin));
    return failed(n->cx) ? SD_POISON : symbol;
}

sd_expr unknown(sd_node *n, enum cause cause)
{
    return new_unknown(n, 0, cause, cause_text(cause));
}

sd_expr unknown_because(sd_node *n, const char *reason)
{
    return new_unknown(n, 0, CAUSE_OTHER, reason);
}

sd_expr unknown_element(sd_node *n, sd_dtype dtype, enum cause cause)
{
    struct range type = dtype_range(n->cx, dtype);
    sd_expr symbol = new_unknown(n, type.low, cause, cause_text(cause));
    if (symbol && dtype == SD_INT32) /* so that 24 - max(it, 0) is seen not to wrap around */
        facts_add(n->cx, sd_compare(n->cx, symbol, SD_LE, expr_num(n->cx, type.high)));
    return symbol;
}

void set_unknown_bound(sd_ctx *cx, sd_expr symbol, sd_expr most)
{
    remember(cx, symbol, cause_of_symbol(cx, symbol), most);
}

sd_expr unknown_up_to(sd_node *n, sd_expr most, enum cause cause)
{
    if (most == ZERO)
        return ZERO;
    sd_expr size = unknown(n, cause);
    sd_cond bound = sd_compare(n->cx, size, SD_LE, most);
    if (!bound)
        return SD_POISON;
    /* Outside a branch that is not taken, `most` may be negative. */
    set_unknown_bound(n->cx, size, sd_max(n->cx, most, ZERO));
    /* A new symbol's bound needs no checking. One that is not linear would slow every later proof
     * about its symbols, so only its greatest value becomes a fact. */
    num high = expr_range(n->cx, most, DECLARED_BOUNDS).high;
    if (expr_degree(n->cx, most) < 2 && !(expr_flags(n->cx, most) & HAS_MAX))
        facts_add(n->cx, bound);
    else if (num_is_small(high) && high >= 0)
        facts_add(n->cx, sd_compare(n->cx, size, SD_LE, expr_num(n->cx, high)));
    note_condition(n, SD_REQUIRES, bound);
    return size;
}
