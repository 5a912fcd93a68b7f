/* Splitting on the value of a factor, which makes its products linear or bounds them. */
#include "prove/search/problem.h"

/* A factor of a product, and a value to try for it. */
struct factor {
    sd_expr atom;
    num value;
};

/* Explores where `row` holds, and so does its product with each multiplier that keeps its sign. */
static bool explore_side(struct problem *p, const struct cut *cut, const struct row *row,
                         enum outcome *outcome, struct branch branch)
{
    add_row(p, row);
    for (size_t i = 0; i < cut->multiplier_count; i++) {
        sd_expr multiplier = cut->multipliers[i];
        if (row->equality || expr_range(p->work.cx, multiplier, ALL_FACTS).low >= 0) {
            const struct row *product = row_product(p, row, row_of(p, multiplier));
            activate_columns(p, product);
            add_row(p, product);
        }
    }
    return explore_case(p, branch, outcome);
}

enum outcome split_on_cut(struct problem *p, const struct cut *cut)
{
    struct work *work = &p->work;
    const struct row *offset = row_affine(work, 1, row_of(p, cut->form), -cut->first);
    enum outcome outcome = INFEASIBLE;
    bool more = true;
    for (num i = 0; more && i < cut->count; i++) {
        struct branch branch = branch_enter(p);
        more = explore_side(p, cut, row_equality(work, offset, -i), &outcome, branch);
    }
    p->tactics.branchings--;
    for (num sign = -1; more && sign <= 1; sign += 2) {
        struct branch branch = branch_enter(p);
        const struct row *beyond = row_affine(work, sign, offset, sign < 0 ? -1 : -cut->count);
        more = explore_side(p, cut, beyond, &outcome, branch);
    }
    p->tactics.branchings++;
    return outcome;
}

static num value_of(const struct problem *p, sd_expr atom)
{
    return p->values.at[map_get(&p->column_of, atom)];
}

static bool is_wrong_product(const struct problem *p, uint32_t column)
{
    const sd_expr *atoms = monomial_atoms(p->work.cx, monomial_at(p, column));
    num product = 1;
    for (unsigned i = 0; i < degree_at(p, column); i++)
        product = num_mul(p->work.cx, product, value_of(p, atoms[i]));
    return !num_equal(product, p->values.at[column]);
}

/* The largest number whose power is at most `value`, which is positive. */
static num integer_root(struct work *work, num value, unsigned degree)
{
    sd_ctx *cx = work->cx;
    num root = 0, bit = 1;
    size_t bits = num_bits(value) / degree;
    for (size_t i = 0; i < bits; i++)
        bit = num_mul(cx, bit, 2);
    for (; bit && spend(work, degree * (1 + bits)); bit = num_floordiv(cx, bit, 2)) {
        num next = num_add(cx, root, bit), power = 1;
        for (unsigned i = 0; i < degree; i++)
            power = num_mul(cx, power, next);
        root = num_compare(power, value) <= 0 ? next : root;
    }
    return root;
}

/* The value to try is the one in the solution, except that a power says what its base should be. */
static struct factor factor_of(struct problem *p, uint32_t column, unsigned index)
{
    const sd_expr *atoms = monomial_atoms(p->work.cx, monomial_at(p, column));
    unsigned degree = degree_at(p, column);
    num value = value_of(p, atoms[index]);
    if (atoms[0] == atoms[degree - 1] && value >= 0 && p->values.at[column] > 0)
        value = integer_root(&p->work, p->values.at[column], degree);
    return (struct factor){atoms[index], value};
}

/* Whether a row says that the atom has one value. */
static bool is_pinned(struct problem *p, sd_expr atom)
{
    uint64_t column = map_get(&p->column_of, atom);
    spend(&p->work, p->rows.count);
    for (size_t i = p->rows.count; i--;) {
        const struct row *row = p->rows.at[i];
        if (row->equality && row->count == 1 && row->cells[0].column == column)
            return true;
    }
    return false;
}

/* Few values are soon tried, and a quotient is often 0 or 1. Otherwise the smallest goes first. */
static bool is_better_factor(sd_ctx *cx, struct factor a, struct factor b)
{
    struct range x = expr_range(cx, a.atom, ALL_FACTS), y = expr_range(cx, b.atom, ALL_FACTS);
    int order = num_compare(x.high, y.high);
    if (!order)
        order = (expr_kind(cx, b.atom) == NODE_DIV) - (expr_kind(cx, a.atom) == NODE_DIV);
    return (order ? order : num_compare(num_abs(a.value), num_abs(b.value))) < 0;
}

static struct factor choose_factor(struct problem *p)
{
    struct factor best = {0};
    for (size_t i = 0; i < p->active.count && spend(&p->work, 1); i++) {
        uint32_t column = p->active.at[i];
        if (!is_wrong_product(p, column))
            continue;
        for (unsigned j = 0; j < degree_at(p, column); j++) {
            struct factor next = factor_of(p, column, j);
            if ((!best.atom || is_better_factor(p->work.cx, next, best)) &&
                !is_pinned(p, next.atom))
                best = next;
        }
    }
    return best;
}

/* Takes what is left of `monomial` as each power of the cut's atom is divided out. */
static void take_multipliers(sd_ctx *cx, struct cut *cut, sd_expr monomial)
{
    for (unsigned i = expr_degree(cx, monomial); i-- && expr_degree(cx, monomial) > 1;) {
        if (monomial_atoms(cx, monomial)[i] != cut->form)
            continue;
        monomial = monomial_without(cx, monomial, i);
        size_t at = 0;
        while (at < cut->multiplier_count && cut->multipliers[at] != monomial)
            at++;
        if (at == cut->multiplier_count && at < MAX_MULTIPLIERS)
            cut->multipliers[cut->multiplier_count++] = monomial;
    }
}

enum outcome split_factor(struct problem *p)
{
    sd_ctx *cx = p->work.cx;
    struct factor factor = choose_factor(p);
    if (!factor.atom)
        return UNDECIDED;
    struct cut cut = {factor.atom, factor.value, p->tactics.values};
    num high = expr_range(cx, factor.atom, ALL_FACTS).high;
    if (num_is_finite(high))
        cut.count = num_max(1, num_min(cut.count, num_sub(cx, high, factor.value)));
    for (size_t i = 0; i < p->active.count; i++)
        take_multipliers(cx, &cut, monomial_at(p, p->active.at[i]));
    return split_on_cut(p, &cut);
}
