/* Turns conditions into rows and choices.
 *
 * Only a comparison that is evaluated in the current branch is ever added, so all its atoms are
 * defined there and none of its divisors is zero. */
#include "prove/search/problem.h"

#include "expr/select.h"

/* What a new column costs, and each pair of cells in a product of rows. */
enum { COLUMN_STEPS = 16, MULTIPLY_STEPS = 4 };

struct branch branch_enter(const struct problem *p)
{
    return (struct branch){p->rows.count, p->choices.count, p->active.count, p->settled.count,
                           p->work.arena};
}

void branch_leave(struct problem *p, struct branch branch)
{
    while (p->active.count > branch.active)
        p->columns.at[p->active.at[--p->active.count]].active = false;
    while (p->settled.count > branch.settled)
        p->choices.at[p->settled.at[--p->settled.count]].settled = false;
    p->rows.count = branch.rows;
    p->choices.count = branch.choices;
    arena_release(p->work.cx, &p->work.arena, branch.arena);
}

uint32_t column_for(struct problem *p, sd_expr monomial)
{
    sd_ctx *cx = p->work.cx;
    const uint64_t *known = map_find(&p->column_of, monomial);
    if (known)
        return (uint32_t)*known;
    uint32_t column = (uint32_t)p->columns.count;
    spend(&p->work, COLUMN_STEPS);
    if (vec_push(cx, &p->values, 0) && vec_push(cx, &p->columns, (struct column){monomial}) &&
        monomial)
        map_put(cx, &p->column_of, monomial, column);
    return column;
}

void add_row(struct problem *p, const struct row *row)
{
    (void)vec_push(p->work.cx, &p->rows, row);
}

/* Adds that a and b hold, or else c and d. */
static void add_cases(struct problem *p, const struct row *a, const struct row *b,
                      const struct row *c, const struct row *d)
{
    (void)vec_push(p->work.cx, &p->choices,
                   (struct choice){CHOICE_ROWS, .cases = {{a, b}, {c, d}}});
}

/* A bound as loose as -2^63 would slow all the arithmetic, so it waits until it is broken. */
static void add_bound(struct problem *p, num sign, uint32_t column, num slack)
{
    if (!num_is_finite(slack))
        return;
    const struct row *row = row_single(&p->work, sign, column, slack);
    if (slack > INT32_MAX && !p->tactics.reach)
        add_cases(p, row, &row_true, &row_false, &row_true);
    else
        add_row(p, row);
}

void add_bounds(struct problem *p, uint32_t column)
{
    struct range range = expr_range(p->work.cx, monomial_at(p, column), ALL_FACTS);
    add_bound(p, 1, column, -range.low);
    add_bound(p, -1, column, range.high);
}

/* The remainder r = P - Q*floor has 0 <= r < Q, or else Q < r <= 0. */
static void define_floor(struct problem *p, sd_expr floor, uint32_t column)
{
    struct work *work = &p->work;
    sd_expr divisor = atom_operand(work->cx, floor, 1);
    const struct row *top = row_of(p, atom_operand(work->cx, floor, 0));
    const struct row *bottom = row_of(p, divisor);
    const struct row *whole = row_product(p, bottom, row_single(work, 1, column, 0));
    activate_columns(p, whole);
    const struct row *rest = row_combine(work, 1, top, -1, whole);
    const struct row *room = row_combine(work, 1, bottom, -1, rest);
    if (expr_range(work->cx, divisor, ALL_FACTS).low >= 0) {
        add_row(p, rest);
        add_row(p, row_affine(work, 1, room, -1));
    } else {
        add_cases(p, rest, row_affine(work, 1, room, -1), row_affine(work, -1, rest, 0),
                  row_affine(work, -1, room, -1));
    }
    if (bottom->count)
        add_bounds(p, column);
}

/* The remainder r = P - Q*quotient has the sign of P, and is smaller than Q in size. With a divisor
 * that varies, the quotient is also tied to the floor or ceiling that it is, of which more is
 * known. */
static void define_truncation(struct problem *p, sd_expr atom, uint32_t column)
{
    struct work *work = &p->work;
    sd_ctx *cx = work->cx;
    sd_expr dividend = atom_operand(cx, atom, 0), divisor = atom_operand(cx, atom, 1);
    const struct row *top = row_of(p, dividend), *bottom = row_of(p, divisor);
    const struct row *self = row_single(work, 1, column, 0), *whole = row_product(p, bottom, self);
    activate_columns(p, whole);
    const struct row *rest = row_combine(work, 1, top, -1, whole);
    const struct row *above = row_combine(work, 1, bottom, -1, rest);
    const struct row *below = row_combine(work, 1, bottom, 1, rest);
    add_cases(p, top, rest, row_affine(work, -1, top, -1), row_affine(work, -1, rest, 0));
    if (expr_range(cx, divisor, ALL_FACTS).low >= 0) {
        add_row(p, row_affine(work, 1, above, -1));
        add_row(p, row_affine(work, 1, below, -1));
    } else {
        add_cases(p, row_affine(work, 1, above, -1), row_affine(work, 1, below, -1),
                  row_affine(work, -1, above, -1), row_affine(work, -1, below, -1));
    }
    if (!bottom->count)
        return;
    add_bounds(p, column);
    sd_expr rounded =
        sd_select(cx, signs_agree(cx, dividend, divisor), sd_floordiv(cx, dividend, divisor),
                  sd_ceildiv(cx, dividend, divisor));
    add_row(p, row_equality(work, row_combine(work, 1, self, -1, row_of(p, rounded)), 0));
}

/* Its arms are defined only where they are taken, so their rows wait for the split. */
static void define_select(struct problem *p, sd_expr atom, uint32_t column)
{
    sd_cond cond = select_condition(p->work.cx, atom);
    add_bounds(p, column);
    if (cond)
        (void)vec_push(p->work.cx, &p->choices,
                       (struct choice){CHOICE_SELECT, .cond = cond, .column = column});
}

void add_select_case(struct problem *p, const struct choice *choice, bool truth)
{
    struct work *work = &p->work;
    add_cond(p, choice->cond, !truth, false);
    const struct row *arm = row_of(p, select_arm(work->cx, monomial_at(p, choice->column), truth));
    const struct row *self = row_single(work, 1, choice->column, 0);
    add_row(p, row_equality(work, row_combine(work, 1, self, -1, arm), 0));
}

/* A max is at least each of its arms, and is at most one of them. */
static void define_max(struct problem *p, sd_expr atom, uint32_t column)
{
    struct work *work = &p->work;
    uint32_t count = atom_arity(work->cx, atom);
    const struct row *self = row_single(work, 1, column, 0);
    const struct row **excesses =
        (const struct row **)arena_alloc(work->cx, &work->arena, count * sizeof *excesses);
    if (!excesses)
        return;
    for (uint32_t i = 0; i < count; i++) {
        const struct row *arm = row_of(p, atom_operand(work->cx, atom, count - 1 - i));
        excesses[i] = row_combine(work, 1, self, -1, arm);
    }
    for (uint32_t i = 0; i < count; i++)
        add_row(p, excesses[i]);
    (void)vec_push(work->cx, &p->choices,
                   (struct choice){CHOICE_ARMS, .excesses = excesses, .arm_count = count});
}

static void activate(struct problem *p, uint32_t column)
{
    sd_ctx *cx = p->work.cx;
    if (exhausted(&p->work) || p->columns.at[column].active || !vec_push(cx, &p->active, column))
        return;
    p->columns.at[column].active = true;
    sd_expr monomial = monomial_at(p, column);
    enum node_kind kind = expr_kind(cx, monomial);
    if (kind == NODE_DIV)
        define_floor(p, monomial, column);
    else if (kind == NODE_MAX)
        define_max(p, monomial, column);
    else if (kind == NODE_TRUNC)
        define_truncation(p, monomial, column);
    else if (kind == NODE_SELECT)
        define_select(p, monomial, column);
    else
        add_bounds(p, column);
    for (unsigned i = 0; kind == NODE_MONOMIAL && i < expr_degree(cx, monomial); i++)
        activate(p, column_for(p, monomial_atoms(cx, monomial)[i]));
}

void activate_columns(struct problem *p, const struct row *row)
{
    FOR_CELLS (cell, row)
        activate(p, cell->column);
}

const struct row *row_of(struct problem *p, sd_expr e)
{
    struct poly poly = expr_poly(p->work.cx, e);
    struct row *row = row_start(&p->work, poly.count, poly.constant);
    if (!row)
        return &row_true;
    FOR_TERMS (term, poly)
        row->cells[row->count++] = (struct cell){term->coefficient, column_for(p, term->monomial)};
    const struct row *finished = row_finish(&p->work, row);
    activate_columns(p, finished);
    return finished;
}

unsigned row_degree(const struct problem *p, const struct row *row)
{
    unsigned degree = 0;
    FOR_CELLS (cell, row)
        if (degree_at(p, cell->column) > degree)
            degree = degree_at(p, cell->column);
    return degree;
}

sd_expr row_dim(const struct problem *p, const struct row *row)
{
    struct sum sum = sum_start(p->work.cx);
    sum.constant = row->constant;
    FOR_CELLS (cell, row)
        sum_add(&sum, cell->value, monomial_at(p, cell->column));
    return sum_finish(&sum);
}

const struct row *row_product(struct problem *p, const struct row *a, const struct row *b)
{
    sd_ctx *cx = p->work.cx;
    size_t pairs = (size_t)a->count * b->count;
    spend(&p->work, MULTIPLY_STEPS * pairs);
    struct row *row =
        row_start(&p->work, pairs + a->count + b->count, num_mul(cx, a->constant, b->constant));
    if (!row)
        return &row_true;
    row->equality = a->equality || b->equality;
    FOR_CELLS (x, a)
        row->cells[row->count++] = (struct cell){num_mul(cx, x->value, b->constant), x->column};
    FOR_CELLS (y, b) {
        row->cells[row->count++] = (struct cell){num_mul(cx, y->value, a->constant), y->column};
        FOR_CELLS (x, a) {
            sd_expr monomial = sd_mul(cx, monomial_at(p, x->column), monomial_at(p, y->column));
            row->cells[row->count++] =
                (struct cell){num_mul(cx, x->value, y->value), column_for(p, monomial)};
        }
    }
    return row_finish(&p->work, row);
}

static void add_relation(struct problem *p, sd_expr e, sd_relation relation)
{
    struct work *work = &p->work;
    const struct row *row = row_of(p, e);
    if (relation == SD_EQ)
        add_row(p, row_equality(work, row, 0));
    else if (relation == SD_NE)
        add_cases(p, row_affine(work, 1, row, -1), &row_true, row_affine(work, -1, row, -1),
                  &row_true);
    else
        add_row(p, row_affine(work, relation == SD_GE || relation == SD_GT ? 1 : -1, row,
                              -(relation == SD_GT || relation == SD_LT)));
}

static void add_comparison(struct problem *p, sd_cond cond, bool negated, bool of_goal)
{
    sd_ctx *cx = p->work.cx;
    sd_expr difference = sd_sub(cx, cond->left, cond->right);
    add_relation(p, of_goal && !p->tactics.as_written ? simplify(cx, difference) : difference,
                 negated ? relation_negated(cond->relation) : cond->relation);
    const struct factors *divisors = expr_factors(cx, cond->guard);
    for (uint32_t i = 0; i < divisors->count; i++)
        add_relation(p, divisors->parts[i], SD_NE);
}

void add_cond(struct problem *p, sd_cond cond, bool negated, bool of_goal)
{
    if (!spend(&p->work, 1))
        return;
    if (cond_is_comparison(cond)) {
        add_comparison(p, cond, negated, of_goal);
    } else if (cond->relation == SD_NOT) {
        add_cond(p, cond->first, !negated, of_goal);
    } else if ((cond->relation == SD_AND) != negated) {
        add_cond(p, cond->first, negated, of_goal);
        add_cond(p, cond->second, negated, of_goal);
    } else {
        (void)vec_push(p->work.cx, &p->choices,
                       (struct choice){CHOICE_OPERAND, false, negated, of_goal, cond});
    }
}
