/* Case splits, guided by the solutions of the rows: only what a solution breaks is looked at. */
#include "prove/problem.h"

enum { MAX_SPLITS = 1024, MAX_MULTIPLIED_FACTS = 16 };

static const size_t no_choice = SIZE_MAX;

static void settle(struct problem *p, size_t index)
{
    if (vec_push(p->work.cx, &p->settled, (uint32_t)index))
        p->choices.at[index].settled = true;
}

static bool row_holds(const struct problem *p, const struct row *row)
{
    num value = row_value(p->work.cx, row, p->values.at);
    return row->equality ? !value : value >= 0;
}

static bool is_broken(struct problem *p, const struct choice *choice)
{
    if (choice->kind != CHOICE_ROWS)
        return !true_at_point(p, choice->cond, choice->negated);
    spend(&p->work, choice->cases[0][0]->count);
    for (int i = 0; i < 2; i++)
        if (row_holds(p, choice->cases[i][0]) && row_holds(p, choice->cases[i][1]))
            return false;
    return true;
}

/* Adds those of the first `count` facts that are broken, or all of them. Says if there were any. */
static bool add_facts(struct problem *p, size_t count, bool only_broken)
{
    size_t before = p->settled.count;
    for (size_t i = 0; i < count && i < p->facts.count && spend(&p->work, 1); i++) {
        if (!p->choices.at[i].settled && (!only_broken || is_broken(p, &p->choices.at[i]))) {
            settle(p, i);
            add_cond(p, p->facts.at[i], false, false);
        }
    }
    return p->settled.count > before;
}

static size_t open_choice(struct problem *p, bool only_broken)
{
    for (size_t i = p->facts.count; i < p->choices.count && spend(&p->work, 1); i++)
        if (!p->choices.at[i].settled && (!only_broken || is_broken(p, &p->choices.at[i])))
            return i;
    return no_choice;
}

/* Explores a case whose rows were added since `branch`, and leaves it. Updates the outcome of the
 * cases so far, and returns whether the rest still matter. */
static bool explore_case(struct problem *p, struct branch branch, enum outcome *outcome)
{
    enum outcome found = explore(p);
    branch_leave(p, branch);
    if (found != INFEASIBLE)
        *outcome = found;
    return found == INFEASIBLE || (found == UNDECIDED && p->tactics.persistent);
}

static enum outcome split(struct problem *p, size_t index)
{
    struct choice choice = p->choices.at[index];
    enum outcome outcome = INFEASIBLE;
    settle(p, index);
    for (int i = 0; i < 2; i++) {
        struct branch branch = branch_enter(p);
        if (choice.kind == CHOICE_ROWS) {
            add_row(p, choice.cases[i][0]);
            add_row(p, choice.cases[i][1]);
        } else {
            add_cond(p, i ? choice.cond->second : choice.cond->first, choice.negated,
                     choice.of_goal);
        }
        if (!explore_case(p, branch, &outcome))
            break;
    }
    return outcome;
}

/* A factor of a product, with its value in a solution. */
struct factor {
    sd_expr atom;
    num value;
};

static struct factor factor_of(struct problem *p, sd_expr monomial, unsigned index)
{
    sd_expr atom = monomial_atoms(p->work.cx, monomial)[index];
    return (struct factor){atom, p->values.at[map_get(&p->column_of, atom)]};
}

static bool is_wrong_product(struct problem *p, uint32_t column)
{
    num product = 1;
    for (unsigned i = 0; i < degree_at(p, column); i++)
        product = num_mul(p->work.cx, product, factor_of(p, monomial_at(p, column), i).value);
    return !num_equal(product, p->values.at[column]);
}

/* The row that says that a factor has one value, or NULL. */
static const struct row *pin_of(struct problem *p, sd_expr atom)
{
    uint64_t column = map_get(&p->column_of, atom);
    spend(&p->work, p->rows.count);
    for (size_t i = p->rows.count; i--;) {
        const struct row *row = p->rows.at[i];
        if (row->equality && row->count == 1 && row->cells[0].column == column)
            return row;
    }
    return NULL;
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

/* The best factor to branch on, of the products that the solution has wrong; or a poison one. */
static struct factor choose_factor(struct problem *p)
{
    struct factor best = {0};
    for (size_t i = 0; i < p->active.count && spend(&p->work, 1); i++) {
        uint32_t column = p->active.at[i];
        if (!is_wrong_product(p, column))
            continue;
        for (unsigned j = 0; j < degree_at(p, column); j++) {
            struct factor next = factor_of(p, monomial_at(p, column), j);
            if (!best.atom || is_better_factor(p->work.cx, next, best))
                best = !p->tactics.branchings || !pin_of(p, next.atom) ? next : best;
        }
    }
    return best;
}

/* Given `pin`, which sets `atom` to a value, every product with that factor loses a degree. */
static void add_pin(struct problem *p, sd_expr atom, const struct row *pin)
{
    sd_ctx *cx = p->work.cx;
    add_row(p, pin);
    for (size_t i = 0; i < p->active.count && spend(&p->work, 1); i++) {
        sd_expr monomial = monomial_at(p, p->active.at[i]);
        for (unsigned j = 0; monomial != atom && j < expr_degree(cx, monomial); j++) {
            if (monomial_atoms(cx, monomial)[j] == atom) {
                add_row(p, row_product(p, pin, row_of(p, monomial_without(cx, monomial, j))));
                break;
            }
        }
    }
}

/* The factor equals its value in the solution, or is below it, or above. */
static enum outcome branch_on(struct problem *p, struct factor factor)
{
    static const num signs[] = {0, -1, 1};
    struct work *work = &p->work;
    const struct row *offset = row_single(work, 1, column_for(p, factor.atom), -factor.value);
    struct tactics tactics = p->tactics;
    enum outcome outcome = INFEASIBLE;
    bool more = true;
    for (size_t i = 0; more && i < COUNT_OF(signs); i++) {
        struct branch branch = branch_enter(p);
        if (signs[i])
            add_row(p, row_affine(work, signs[i], offset, -1));
        else
            add_pin(p, factor.atom, row_equality(work, offset, 0));
        p->tactics.branchings -= signs[i] != 0;
        more = explore_case(p, branch, &outcome);
        p->tactics = tactics;
    }
    return outcome;
}

/* For a solution that breaks nothing but the meaning of products. */
static enum outcome explore_products(struct problem *p)
{
    p->met_products = true;
    if (!p->tactics.reach)
        return UNDECIDED;
    struct factor factor = choose_factor(p);
    add_facts(p, MAX_MULTIPLIED_FACTS, false);
    for (enum reach reach = KNOWN_MONOMIALS; reach <= p->tactics.reach; reach++)
        if (refute_by_products(p, reach))
            return INFEASIBLE;
    size_t choice = open_choice(p, false);
    if (choice != no_choice)
        return split(p, choice);
    if (p->tactics.residues)
        return split_residues(p);
    return factor.atom && p->tactics.branchings ? branch_on(p, factor) : UNDECIDED;
}

static void read_variables(struct problem *p)
{
    for (size_t i = 0; i < p->variables.count; i++) {
        struct variable *variable = &p->variables.at[i];
        const uint64_t *column = map_find(&p->column_of, variable->symbol);
        bool solved = column && p->columns.at[*column].active;
        variable->value = solved ? p->values.at[*column] : plainest_value(variable->range);
    }
}

static enum outcome solve_and_split(struct problem *p)
{
    do {
        if (exhausted(&p->work))
            return UNDECIDED;
        enum outcome outcome =
            solve_in_integers(&p->work, &p->rows, p->columns.count, p->values.at);
        if (outcome == UNDECIDED && refute_in_rationals(&p->work, &p->rows, p->columns.count))
            return INFEASIBLE;
        if (outcome != FEASIBLE)
            return outcome;
        read_variables(p);
        if (is_witness(p))
            return FEASIBLE;
    } while (add_facts(p, SIZE_MAX, true));
    size_t choice = open_choice(p, true);
    if (exhausted(&p->work))
        return UNDECIDED;
    return choice == no_choice ? explore_products(p) : split(p, choice);
}

enum outcome explore(struct problem *p)
{
    if (p->depth == MAX_SPLITS)
        return UNDECIDED;
    p->depth++;
    enum outcome outcome = solve_and_split(p);
    p->depth--;
    return outcome;
}
