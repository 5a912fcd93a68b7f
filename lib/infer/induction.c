#include "infer/induction.h"
#include "expr/extremum.h"

enum { MAX_PIECES = 8 };

sd_expr at_trip(const struct induction *induction, sd_expr e, sd_expr trips)
{
    return expr_with(induction->n->cx, e, induction->trip, trips);
}

/* Whether the body was given an unknown of its own for the variable. */
static bool has_symbol(const struct induction *induction, const struct variable *variable)
{
    const sd_ctx *cx = induction->n->cx;
    return expr_kind(cx, variable->in) == NODE_SYMBOL &&
           expr_flags(cx, variable->in) & HAS_HIDDEN &&
           symbol_is_newer(variable->in, induction->trip);
}

static bool is_unsolved(const struct induction *induction, const struct variable *variable)
{
    return !variable->form && has_symbol(induction, variable);
}

sd_expr on_trip(const struct induction *induction, sd_expr e, sd_expr trip)
{
    sd_ctx *cx = induction->n->cx;
    struct map images = {0};
    map_put(cx, &images, induction->trip, trip);
    for (int i = 0; i < induction->count && expr_flags(cx, e) & HAS_HIDDEN; i++) {
        const struct variable *variable = &induction->variables[i];
        if (has_symbol(induction, variable) && (variable->form || trip == ZERO))
            map_put(cx, &images, variable->in,
                    trip == ZERO ? variable->initial : value_after(induction, variable, trip));
    }
    e = expr_substitute(cx, e, &images);
    map_free(cx, &images);
    return e;
}

sd_expr value_after(const struct induction *induction, const struct variable *variable,
                    sd_expr trips)
{
    sd_ctx *cx = induction->n->cx;
    if (!variable->form)
        return SD_POISON;
    sd_expr later = at_trip(induction, variable->form, trips);
    if (at_trip(induction, variable->form, ZERO) == variable->initial)
        return later;
    return either(cx, smaller(induction->n, trips, ONE), later, variable->initial);
}

/* Whether `e` is always defined, and holds none of the body's own unknowns. */
static bool is_closed(const struct induction *induction, sd_expr e)
{
    sd_ctx *cx = induction->n->cx;
    return e && !(expr_flags(cx, e) & HAS_PARTIAL) &&
           !symbol_is_newer(newest_hidden_symbol(cx, e), induction->trip);
}

static bool is_invariant(const struct induction *induction, sd_expr e)
{
    return is_closed(induction, e) && !expr_contains(induction->n->cx, e, induction->trip);
}

/* What `e` gains from one trip to the next. */
static sd_expr rise_of(const struct induction *induction, sd_expr e)
{
    sd_ctx *cx = induction->n->cx;
    return sd_sub(cx, at_trip(induction, e, expr_offset(cx, induction->trip, 1)), e);
}

/* The arms of a nest of min and max. */
struct pieces {
    int count;
    sd_expr at[MAX_PIECES];
};

static void collect_pieces(sd_ctx *cx, sd_expr e, struct pieces *pieces)
{
    struct extremum nest = extremum_in(cx, e, expr_deepest_atom(cx, e));
    nest = nest.count ? nest : as_extremum(cx, e);
    if (!nest.count && pieces->count < MAX_PIECES)
        pieces->at[pieces->count++] = e;
    for (uint32_t i = 0; i < nest.count && pieces->count < MAX_PIECES && !failed(cx); i++)
        collect_pieces(cx, extremum_arm(cx, nest, i), pieces);
}

/* Takes a form that fits the first trip, and each trip after it. */
static bool try_form(const struct induction *induction, struct variable *variable, sd_expr form)
{
    sd_ctx *cx = induction->n->cx;
    if (!is_closed(induction, form) || !known(induction->n, at_trip(induction, form, ONE), SD_EQ,
                                              on_trip(induction, variable->out, ZERO)))
        return false;
    sd_cond steps = sd_compare(cx, expr_with(cx, variable->out, variable->in, form), SD_EQ,
                               sd_add(cx, form, rise_of(induction, form)));
    if (holds(cx, sd_or(cx, steps, sd_compare(cx, induction->trip, SD_LE, ZERO))))
        variable->form = form;
    return variable->form;
}

/* What the body makes of a value that has so far grown by `step` at each trip. That covers even
 * growth, growth up to a cap, and a value that settles after one trip. */
static bool try_step(const struct induction *induction, struct variable *variable, sd_expr step)
{
    sd_ctx *cx = induction->n->cx;
    if (!is_invariant(induction, step))
        return false;
    sd_expr before = expr_offset(cx, induction->trip, -1);
    sd_expr grown = sd_add(cx, variable->initial, sd_mul(cx, step, before));
    return try_form(induction, variable,
                    expr_with(cx, at_trip(induction, variable->out, before), variable->in, grown));
}

/* A step that itself grows evenly. */
static bool try_triangle(const struct induction *induction, struct variable *variable, sd_expr step)
{
    sd_ctx *cx = induction->n->cx;
    sd_expr i = induction->trip, rise = rise_of(induction, step);
    if (!is_invariant(induction, rise))
        return false;
    sd_expr pairs = sd_floordiv(cx, sd_mul(cx, i, expr_offset(cx, i, -1)), DIM(2));
    sd_expr sum =
        sd_add(cx, sd_mul(cx, at_trip(induction, step, ZERO), i), sd_mul(cx, rise, pairs));
    return try_form(induction, variable, sd_add(cx, variable->initial, sum));
}

/* A step that is cut short by what is `left` of some whole. */
static bool try_chunks(const struct induction *induction, struct variable *variable, sd_expr left)
{
    sd_ctx *cx = induction->n->cx;
    sd_expr chunk = expr_negate(cx, rise_of(induction, left));
    if (chunk == ZERO || !is_invariant(induction, chunk))
        return false;
    sd_expr whole = larger(induction->n, at_trip(induction, left, ZERO), ZERO);
    sd_expr taken = sd_min(cx, sd_mul(cx, chunk, induction->trip), whole);
    return try_form(induction, variable, sd_add(cx, variable->initial, taken));
}

static bool guess_form(const struct induction *induction, struct variable *variable)
{
    sd_ctx *cx = induction->n->cx;
    sd_expr step = sd_sub(cx, variable->out, variable->in);
    struct pieces steps = {0};
    collect_pieces(cx, step, &steps);
    if (try_step(induction, variable, step) || try_step(induction, variable, ZERO))
        return true;
    for (int i = 0; i < steps.count && steps.count > 1; i++)
        if (try_step(induction, variable, steps.at[i]))
            return true;
    for (int i = 0; i < steps.count && is_closed(induction, step); i++)
        if (try_chunks(induction, variable, steps.at[i]))
            return true;
    return is_closed(induction, step) && try_triangle(induction, variable, step);
}

/* Values that depend on each other may stay as they are, or trade places at each trip. */
static bool guess_alternation(struct induction *induction)
{
    sd_node *n = induction->n;
    sd_ctx *cx = n->cx;
    struct map images = {0};
    for (int i = 0; i < induction->count; i++) {
        const struct variable *variable = &induction->variables[i];
        if (is_unsolved(induction, variable) && variable->out)
            map_put(cx, &images, variable->in, on_trip(induction, variable->out, ZERO));
    }
    bool found = false;
    for (int i = 0; i < induction->count && !failed(cx); i++) {
        struct variable *variable = &induction->variables[i];
        sd_expr odd =
            is_unsolved(induction, variable) ? (sd_expr)map_get(&images, variable->in) : 0;
        if (!is_closed(induction, odd) ||
            !known(n, expr_substitute(cx, variable->out, &images), SD_EQ, variable->initial))
            continue;
        variable->form = either(cx, sd_mod(cx, induction->trip, DIM(2)), odd, variable->initial);
        found |= variable->form != SD_POISON;
    }
    map_free(cx, &images);
    return found;
}

bool guess_forms(struct induction *induction)
{
    sd_ctx *cx = induction->n->cx;
    bool found = false;
    for (int i = 0; i < induction->count && !failed(cx); i++) {
        struct variable *variable = &induction->variables[i];
        if (expr_flags(cx, variable->out) & HAS_PARTIAL)
            variable->out = SD_POISON;
        if (is_unsolved(induction, variable) && variable->out)
            found |= guess_form(induction, variable);
    }
    return found || guess_alternation(induction);
}

/* The trips that are made until a solved comparison fails, if it nears that at an even pace. */
static sd_expr trips_until(const struct induction *induction, sd_cond cond)
{
    sd_node *n = induction->n;
    sd_ctx *cx = n->cx;
    sd_relation relation = cond->relation;
    if (relation != SD_LE && relation != SD_GE && relation != SD_NE)
        return SD_POISON;
    sd_expr slack = sd_sub(cx, cond->left, cond->right);
    if (!is_closed(induction, slack))
        return SD_POISON;
    if (relation == SD_NE ? known(n, rise_of(induction, slack), SD_GT, ZERO) : relation == SD_LE)
        slack = expr_negate(cx, slack);
    sd_expr pace = expr_negate(cx, rise_of(induction, slack));
    if (!is_invariant(induction, pace) || expr_range(cx, pace, DECLARED_BOUNDS).low < 1)
        return SD_POISON;
    sd_expr steps = sd_floordiv(cx, at_trip(induction, slack, ZERO), pace);
    return expr_offset(cx, steps, relation == SD_NE ? 1 : 2);
}

static sd_expr trips_while(const struct induction *induction, sd_cond cond)
{
    if (!cond)
        return SD_POISON;
    if (cond->relation != SD_AND && cond->relation != SD_OR)
        return trips_until(induction, cond);
    sd_expr first = trips_while(induction, cond->first);
    sd_expr second = trips_while(induction, cond->second);
    if (!first || !second)
        return first ? first : second;
    return (cond->relation == SD_AND ? smaller : larger)(induction->n, first, second);
}

sd_expr guess_trips(const struct induction *induction, sd_expr goes_on)
{
    sd_ctx *cx = induction->n->cx;
    return goes_on ? trips_while(induction, solve(cx, sd_compare(cx, goes_on, SD_GE, ONE)))
                   : SD_POISON;
}
