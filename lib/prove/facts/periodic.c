/* Conditions that repeat in their one symbol, such as h//8 == 2*(h//16), solved residue by residue.
 * A U-Net's skip connections give one each, and only together are they h % 16 == 0. */
#include "prove/facts.h"

enum { MAX_PERIOD = 1024, MAX_PERIODIC_FACTS = 32, MAX_PERIODIC_WEIGHT = 256 };

/* A dim in one symbol grows by `rise` whenever the symbol grows by `step`. */
struct growth {
    num step, rise;
};

/* The step is 0 unless `e` is linear in its symbol and in floors by constants. */
static struct growth growth_of(sd_ctx *cx, sd_expr e)
{
    static const struct growth none;
    if (expr_degree(cx, e) > 1 || expr_weight(cx, e) > MAX_PERIODIC_WEIGHT)
        return none;
    struct poly poly = expr_poly(cx, e);
    struct growth total = {1, 0};
    FOR_TERMS (term, poly) {
        sd_expr atom = term->monomial;
        struct growth own = {1, 1};
        if (expr_kind(cx, atom) != NODE_SYMBOL) {
            if (expr_kind(cx, atom) != NODE_DIV || !expr_is_constant(cx, atom_operand(cx, atom, 1)))
                return none;
            struct growth top = growth_of(cx, atom_operand(cx, atom, 0));
            num divisor = expr_constant(cx, atom_operand(cx, atom, 1)),
                common = num_gcd(cx, top.rise, divisor);
            own = (struct growth){num_mul(cx, top.step, num_floordiv(cx, divisor, common)),
                                  num_floordiv(cx, top.rise, common)};
        }
        num step = num_lcm(cx, total.step, own.step);
        if (!step || step > MAX_PERIOD || failed(cx))
            return none;
        total = (struct growth){
            step, num_add(cx, num_mul(cx, total.rise, step / total.step),
                          num_mul(cx, num_mul(cx, term->coefficient, own.rise), step / own.step))};
    }
    return total;
}

static bool value_at_residue(sd_ctx *cx, sd_expr e, sd_expr symbol, num size, struct map *point,
                             num *value)
{
    map_clear(point);
    return map_put(cx, point, symbol, (uint64_t)size) && expr_evaluate(cx, e, point, value);
}

static bool has_several_floors(const sd_ctx *cx, sd_expr e)
{
    unsigned floors = 0;
    struct poly poly = expr_poly(cx, e);
    FOR_TERMS (term, poly)
        floors += expr_depth(cx, term->monomial);
    return floors > 1;
}

/* The largest number that divides every change in `e`, whose first value is stored; 0 on failure.
 */
static num jump_of(sd_ctx *cx, sd_expr e, sd_expr symbol, struct growth growth, num *first)
{
    struct map point = {0};
    num low = symbol_start(cx, symbol), jump = growth.rise, value = 0;
    bool defined = value_at_residue(cx, e, symbol, low, &point, first);
    for (num offset = 1; defined && jump != 1 && offset < growth.step; offset++) {
        defined = value_at_residue(cx, e, symbol, num_add(cx, low, offset), &point, &value);
        jump = num_gcd(cx, jump, num_sub(cx, value, *first));
    }
    map_free(cx, &point);
    return !defined ? 0 : jump ? num_abs(jump) : 1;
}

/* Counted in jumps, with slope p/q, e is (p*x + b)//q exactly if q*e - p*x stays within a window of
 * q values. */
sd_expr as_one_floor(sd_ctx *cx, sd_expr e)
{
    sd_expr symbol = SD_POISON;
    if (!has_several_floors(cx, e) || expr_flags(cx, e) & (HAS_MAX | HAS_PARTIAL) ||
        sd_symbols(cx, e, &symbol, 1) != 1)
        return e;
    struct growth growth = growth_of(cx, e);
    num period = growth.step, low = symbol_start(cx, symbol), first = 0, value = 0;
    num jump = period ? jump_of(cx, e, symbol, growth, &first) : 0;
    if (!jump || failed(cx))
        return e;
    num rise = num_floordiv(cx, growth.rise, jump), common = num_gcd(cx, rise, period);
    num p = num_floordiv(cx, rise, common), q = period / common;
    struct map point = {0};
    struct range window = {NUM_INFINITY, -NUM_INFINITY};
    bool fits = num_abs(p) == 1;
    for (num offset = 0; fits && offset < period; offset++) {
        num size = num_add(cx, low, offset);
        fits = value_at_residue(cx, e, symbol, size, &point, &value);
        num jumps = num_floordiv(cx, num_sub(cx, value, first), jump);
        num excess = num_sub(cx, num_mul(cx, q, jumps), num_mul(cx, p, size));
        window = (struct range){num_min(window.low, excess), num_max(window.high, excess)};
        fits = fits && num_sub(cx, window.high, window.low) < q;
    }
    map_free(cx, &point);
    if (!fits)
        return e;
    sd_expr floor = sd_floordiv(cx, expr_combine(cx, p, symbol, window.high, ONE), expr_num(cx, q));
    return expr_combine(cx, jump, floor, first, ONE);
}

/* A period of `cond` in `symbol`, or 0 if it has none or other symbols. */
static num period_of(sd_ctx *cx, sd_cond cond, sd_expr symbol)
{
    if (!cond_is_comparison(cond)) {
        num first = period_of(cx, cond->first, symbol);
        num period =
            first && cond->second ? num_lcm(cx, first, period_of(cx, cond->second, symbol)) : first;
        return period <= MAX_PERIOD ? period : 0;
    }
    sd_expr difference = sd_sub(cx, cond->left, cond->right), only = SD_POISON;
    if ((cond->flags & ~HAS_HIDDEN) != HAS_DIV || sd_symbols(cx, difference, &only, 1) != 1 ||
        only != symbol)
        return 0;
    struct growth growth = growth_of(cx, difference);
    return growth.rise ? 0 : growth.step;
}

static sd_expr only_symbol(sd_ctx *cx, sd_cond cond)
{
    expr_list symbols = cond_symbols(cx, cond);
    sd_expr symbol = symbols.count == 1 ? symbols.at[0] : SD_POISON;
    vec_free(cx, &symbols);
    return symbol;
}

/* Keeps the facts that repeat in `symbol` and fit the limit, and returns the common period. */
static num keep_periodic(sd_ctx *cx, cond_list *facts, sd_expr symbol, num period)
{
    size_t kept = 0;
    for (size_t i = 0; i < facts->count; i++) {
        num joint = num_lcm(cx, period, period_of(cx, facts->at[i], symbol));
        if (joint && joint <= MAX_PERIOD && only_symbol(cx, facts->at[i]) == symbol) {
            facts->at[kept++] = facts->at[i];
            period = joint;
        }
    }
    facts->count = kept;
    return period;
}

static bool true_at_residue(sd_ctx *cx, sd_cond cond, struct map *point)
{
    bool truth = false;
    return cond_evaluate(cx, cond, point, &truth) && truth;
}

sd_expr first_residue(sd_ctx *cx, sd_cond cond, num *low)
{
    sd_expr symbol = cond->flags & HAS_DIV ? only_symbol(cx, cond) : SD_POISON;
    num period = symbol ? period_of(cx, cond, symbol) : 0;
    *low = period ? expr_range(cx, symbol, ALL_FACTS).low : -NUM_INFINITY;
    if (!num_is_finite(*low))
        return SD_POISON;
    struct map point = {0};
    for (; period-- && !failed(cx); *low = num_add(cx, *low, 1)) {
        map_clear(&point);
        if (map_put(cx, &point, symbol, (uint64_t)*low) && true_at_residue(cx, cond, &point))
            break;
    }
    map_free(cx, &point);
    return failed(cx) ? SD_POISON : symbol;
}

enum truth solve_periodic(sd_ctx *cx, sd_cond cond, struct residue_class *class)
{
    *class = (struct residue_class){0};
    sd_expr symbol = cond && cond->flags & HAS_DIV ? only_symbol(cx, cond) : SD_POISON;
    num period = symbol ? period_of(cx, cond, symbol) : 0;
    if (!period)
        return MAYBE;
    cond_list facts = {0};
    facts_on_symbol(cx, symbol, MAX_PERIODIC_FACTS, &facts);
    period = keep_periodic(cx, &facts, symbol, period);

    struct map point = {0};
    num allowed = 0, passed = 0, first = 0, modulus = period, low = symbol_start(cx, symbol);
    for (num offset = 0; offset < period && !failed(cx); offset++) {
        map_clear(&point);
        map_put(cx, &point, symbol, (uint64_t)num_add(cx, low, offset));
        size_t met = 0;
        while (met < facts.count && true_at_residue(cx, facts.at[met], &point))
            met++;
        allowed += met == facts.count;
        if (met == facts.count && true_at_residue(cx, cond, &point)) {
            first = passed++ ? first : offset;
            modulus = num_gcd(cx, modulus, offset - first);
        }
    }
    map_free(cx, &point);
    vec_free(cx, &facts);
    if (failed(cx))
        return MAYBE;
    if (passed * modulus == period)
        *class =
            (struct residue_class){symbol, modulus, num_mod(cx, num_add(cx, low, first), modulus)};
    return !passed ? NEVER : passed == allowed ? ALWAYS : MAYBE;
}
