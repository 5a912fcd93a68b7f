/* Searching and rebuilding dims. Nodes are shared, so every deep walk remembers where it was. */
#include "expr/extremum.h"
#include "expr/select.h"

void expr_collect_symbols(sd_ctx *cx, sd_expr e, struct map *seen, expr_list *symbols)
{
    struct poly poly = expr_poly(cx, e);
    FOR_TERMS (term, poly) {
        for (unsigned i = 0; i < expr_degree(cx, term->monomial); i++) {
            sd_expr atom = monomial_atoms(cx, term->monomial)[i];
            if (map_find(seen, atom) || !map_put(cx, seen, atom, 1))
                continue;
            if (expr_kind(cx, atom) != NODE_SYMBOL) {
                for (uint32_t j = 0; j < atom_arity(cx, atom); j++)
                    expr_collect_symbols(cx, atom_operand(cx, atom, j), seen, symbols);
            } else if (symbols) {
                (void)vec_push(cx, symbols, atom);
            }
        }
    }
}

expr_list expr_symbols(sd_ctx *cx, sd_expr e)
{
    struct map seen = {0};
    expr_list symbols = {0};
    expr_collect_symbols(cx, e, &seen, &symbols);
    map_free(cx, &seen);
    return symbols;
}

bool expr_contains(sd_ctx *cx, sd_expr e, sd_expr atom)
{
    if (expr_is_constant(cx, e) || expr_depth(cx, e) < expr_depth(cx, atom))
        return false;
    struct map seen = {0};
    expr_collect_symbols(cx, e, &seen, NULL);
    bool found = map_find(&seen, atom);
    map_free(cx, &seen);
    return found;
}

/* Stores `found` in order, and frees it. */
static size_t hand_over(sd_ctx *cx, expr_list found, sd_expr *symbols, size_t capacity)
{
    /* The terms of their sum are the symbols in order. */
    struct sum sum = sum_start(cx);
    for (size_t i = 0; i < found.count; i++)
        sum_add(&sum, 1, found.at[i]);
    struct poly sorted = expr_poly(cx, sum_finish(&sum));
    for (size_t i = 0; i < sorted.count && i < capacity; i++)
        symbols[i] = sorted.terms[i].monomial;
    vec_free(cx, &found);
    return sorted.count;
}

sd_expr newest_hidden_symbol(sd_ctx *cx, sd_expr e)
{
    expr_list symbols = expr_symbols(cx, e);
    sd_expr newest = SD_POISON;
    for (size_t i = 0; i < symbols.count; i++)
        if (expr_flags(cx, symbols.at[i]) & HAS_HIDDEN && symbol_is_newer(symbols.at[i], newest))
            newest = symbols.at[i];
    vec_free(cx, &symbols);
    return newest;
}

size_t sd_symbols(sd_ctx *cx, sd_expr e, sd_expr *symbols, size_t capacity)
{
    return expr_usable(cx, e) ? hand_over(cx, expr_symbols(cx, e), symbols, capacity) : 0;
}

size_t sd_cond_symbols(sd_ctx *cx, sd_cond cond, sd_expr *symbols, size_t capacity)
{
    return cond_usable(cx, cond) ? hand_over(cx, cond_symbols(cx, cond), symbols, capacity) : 0;
}

sd_expr expr_deepest_atom(const sd_ctx *cx, sd_expr e)
{
    struct poly poly = expr_poly(cx, e);
    sd_expr deepest = SD_POISON;
    FOR_TERMS (term, poly) {
        sd_expr last = monomial_atoms(cx, term->monomial)[expr_degree(cx, term->monomial) - 1];
        if (!deepest || monomial_compare(cx, last, deepest) > 0)
            deepest = last;
    }
    return deepest;
}

sd_expr expr_map_atoms(sd_ctx *cx, sd_expr e, sd_expr (*change)(void *, sd_expr), void *data)
{
    if (!expr_usable(cx, e))
        return SD_POISON;
    struct poly poly = expr_poly(cx, e);
    struct sum sum = sum_start(cx);
    sum.constant = poly.constant;
    FOR_TERMS (term, poly) {
        sd_expr product = ONE;
        for (unsigned i = 0; i < expr_degree(cx, term->monomial) && !failed(cx); i++)
            product = sd_mul(cx, change(data, monomial_atoms(cx, term->monomial)[i]), product);
        sum_add(&sum, term->coefficient, product);
    }
    return sum_finish(&sum);
}

sd_expr expr_apply(sd_ctx *cx, sd_kind kind, sd_expr a, sd_expr b)
{
    static sd_expr (*const operators[])(sd_ctx *, sd_expr, sd_expr) = {
        [SD_ADD] = sd_add,           [SD_MUL] = sd_mul,          [SD_FLOORDIV] = sd_floordiv,
        [SD_MOD] = sd_mod,           [SD_MIN] = sd_min,          [SD_MAX] = sd_max,
        [SD_TRUNCDIV] = sd_truncdiv, [SD_TRUNCMOD] = sd_truncmod};
    return operators[kind](cx, a, b);
}

static sd_expr apply_operator(sd_ctx *cx, enum node_kind kind, expr_list operands)
{
    if (failed(cx) || kind == NODE_MAX)
        return extremum_of(cx, 1, operands.at, operands.count, DECLARED_BOUNDS);
    return expr_apply(cx, binary_kind(kind), operands.at[0], operands.at[1]);
}

sd_expr atom_map_operands(sd_ctx *cx, sd_expr atom, sd_expr (*change)(void *, sd_expr), void *data)
{
    if (expr_kind(cx, atom) == NODE_SELECT)
        return select_map(cx, atom, change, data, DECLARED_BOUNDS);
    expr_list operands = {0};
    bool changed = false;
    for (uint32_t i = 0; i < atom_arity(cx, atom); i++) {
        sd_expr operand = change(data, atom_operand(cx, atom, i));
        changed |= operand != atom_operand(cx, atom, i);
        (void)vec_push(cx, &operands, operand);
    }
    sd_expr image = changed ? apply_operator(cx, expr_kind(cx, atom), operands) : atom;
    vec_free(cx, &operands);
    return image;
}

static sd_expr replace_atom(void *data, sd_expr atom)
{
    const struct solved_atom *replacement = data;
    return atom == replacement->atom ? replacement->image : atom;
}

sd_expr expr_replace_atom(sd_ctx *cx, sd_expr e, struct solved_atom replacement)
{
    return expr_map_atoms(cx, e, replace_atom, &replacement);
}

struct solved_atom solve_for_atom(sd_ctx *cx, sd_expr e)
{
    struct poly poly = expr_poly(cx, e);
    FOR_TERMS (term, poly)
        if (num_abs(term->coefficient) == 1 && expr_degree(cx, term->monomial) == 1 &&
            expr_is_constant(cx, poly_divide(cx, e, term->monomial).quotient))
            return (struct solved_atom){term->monomial,
                                        expr_combine(cx, 1, term->monomial, -term->coefficient, e)};
    return (struct solved_atom){0};
}

struct substitution {
    sd_ctx *cx;
    struct map *images;
};

static sd_expr substitute_operand(void *data, sd_expr e)
{
    const struct substitution *state = data;
    return expr_substitute(state->cx, e, state->images);
}

static sd_expr substitute_atom(void *data, sd_expr atom)
{
    const struct substitution *state = data;
    sd_ctx *cx = state->cx;
    sd_expr image = (sd_expr)map_get(state->images, atom);
    if (image || expr_kind(cx, atom) == NODE_SYMBOL)
        return image ? image : atom;
    image = atom_map_operands(cx, atom, substitute_operand, data);
    return !failed(cx) && map_put(cx, state->images, atom, image) ? image : SD_POISON;
}

sd_expr expr_substitute(sd_ctx *cx, sd_expr e, struct map *images)
{
    return expr_map_atoms(cx, e, substitute_atom, &(struct substitution){cx, images});
}

sd_expr expr_with(sd_ctx *cx, sd_expr e, sd_expr symbol, sd_expr value)
{
    struct map images = {0};
    map_put(cx, &images, symbol, value);
    e = expr_substitute(cx, e, &images);
    map_free(cx, &images);
    return e;
}

bool expr_check_binding(sd_ctx *cx, sd_expr symbol, num highest)
{
    if (!sd_symbol_name(cx, symbol))
        return fail(cx, SD_ERR_ARGUMENT, "only a symbol can be given a value");
    if (num_compare(highest, symbol_low(cx, symbol)) < 0)
        return fail(cx, SD_ERR_ARGUMENT, "the value of %s is below its lower bound of %lld",
                    sd_printable(cx, symbol_name(cx, symbol)),
                    (long long)sd_symbol_low(cx, symbol));
    return true;
}

sd_expr sd_substitute(sd_ctx *cx, sd_expr e, size_t count, const sd_expr *symbols,
                      const sd_expr *values)
{
    if (!expr_usable(cx, e))
        return SD_POISON;
    struct map images = {0};
    for (size_t i = 0; i < count; i++)
        if (expr_check_binding(cx, symbols[i], expr_range(cx, values[i], DECLARED_BOUNDS).high))
            map_put(cx, &images, symbols[i], values[i]);
    e = expr_substitute(cx, e, &images);
    map_free(cx, &images);
    return e;
}
