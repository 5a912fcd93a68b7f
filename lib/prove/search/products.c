/* What links a product's column to those of its factors: two rows that are at least 0 have a
 * product that is, and so is any square. */
#include "prove/search/problem.h"

enum {
    MAX_FACTOR_COLUMNS = 64, /* active columns, beyond which no factor gets one */
    MAX_FACTOR_CELLS = 16,   /* in a row that is multiplied */
    MAX_PRODUCTS = 512,
    MAX_SQUARES = 8 /* that are completed in one row */
};

sd_expr monomial_without(sd_ctx *cx, sd_expr monomial, unsigned index)
{
    sd_expr atoms[MAX_DEGREE];
    size_t count = 0;
    for (unsigned i = 0; i < expr_degree(cx, monomial); i++)
        if (i != index)
            atoms[count++] = monomial_atoms(cx, monomial)[i];
    return intern_monomial(cx, atoms, count);
}

/* The other rows imply these, but only a row can be multiplied. */
static void bound_floor(struct problem *p, uint32_t column)
{
    sd_expr divisor = atom_operand(p->work.cx, monomial_at(p, column), 1);
    num low = expr_range(p->work.cx, divisor, ALL_FACTS).low;
    add_bounds(p, column);
    if (low >= 0)
        add_row(p, row_affine(&p->work, 1, row_of(p, divisor), -num_max(low, 1)));
}

/* Bounds every column and the products that divide one. Returns the highest degree. */
static unsigned add_factors(struct problem *p)
{
    unsigned highest = 0;
    for (size_t i = 0; i < p->active.count && !exhausted(&p->work); i++) {
        uint32_t column = p->active.at[i];
        unsigned degree = degree_at(p, column);
        highest = degree > highest ? degree : highest;
        if (expr_kind(p->work.cx, monomial_at(p, column)) == NODE_DIV)
            bound_floor(p, column);
        for (unsigned j = 0; degree > 2 && j < degree && p->active.count < MAX_FACTOR_COLUMNS; j++)
            row_of(p, monomial_without(p->work.cx, monomial_at(p, column), j));
    }
    return highest;
}

/* The monomial whose square this is, or poison. */
static sd_expr square_root(sd_ctx *cx, sd_expr monomial)
{
    sd_expr root[MAX_DEGREE];
    size_t degree = expr_degree(cx, monomial);
    if (!degree || degree % 2)
        return SD_POISON;
    const sd_expr *atoms = monomial_atoms(cx, monomial);
    for (size_t i = 0; i < degree; i += 2) {
        if (atoms[i] != atoms[i + 1])
            return SD_POISON;
        root[i / 2] = atoms[i];
    }
    return intern_monomial(cx, root, degree / 2);
}

/* For e = a*s*s + b*s + c with a < 0, adds (2*a*s + b)**2 >= 0 and returns what is left of e when
 * that square is used up. Returns poison if `e` has no such term. */
static sd_expr complete_square(struct problem *p, sd_expr e)
{
    sd_ctx *cx = p->work.cx;
    struct poly poly = expr_poly(cx, e);
    FOR_TERMS (term, poly) {
        sd_expr root = term->coefficient < 0 ? square_root(cx, term->monomial) : SD_POISON;
        if (!root)
            continue;
        sd_expr base =
            expr_combine(cx, 1, poly_divide(cx, e, root).quotient, term->coefficient, root);
        if (!spend(&p->work, (size_t)DIM_STEPS * poly.count))
            break;
        sd_expr square = sd_mul(cx, base, base);
        add_row(p, row_of(p, square));
        return expr_combine(cx, num_mul(cx, -4, term->coefficient), e, 1, square);
    }
    return SD_POISON;
}

static void add_squares(struct problem *p, const struct row *row, num sign)
{
    sd_ctx *cx = p->work.cx;
    bool has_square = false;
    FOR_CELLS (cell, row)
        has_square |= sign * cell->value < 0 && square_root(cx, monomial_at(p, cell->column));
    if (!has_square || row->count < 2)
        return;
    sd_expr rest = expr_scale(cx, sign, row_dim(p, row));
    for (int i = 0; rest && i < MAX_SQUARES && !exhausted(&p->work); i++)
        rest = expr_poly(cx, rest).count <= MAX_EXPANSION ? complete_square(p, rest) : SD_POISON;
}

static bool is_within(const struct problem *p, const struct row *product, enum reach reach)
{
    bool all_known = true, any_known = false;
    FOR_CELLS (cell, product) {
        bool known = p->columns.at[cell->column].active;
        all_known &= known;
        any_known |= known && degree_at(p, cell->column) > 1;
    }
    return all_known || (any_known && reach == NEAR_MONOMIALS) || reach == HIGHER_DEGREE;
}

/* Columns that stand for no dim cannot be multiplied. */
static bool can_multiply(const struct problem *p, const struct row *row)
{
    FOR_CELLS (cell, row)
        if (!monomial_at(p, cell->column))
            return false;
    return row->count <= MAX_FACTOR_CELLS;
}

struct multiplier {
    struct problem *p;
    enum reach reach;
    unsigned degree; /* that the products of this round have */
    size_t columns;  /* the active ones before any product */
    row_list products;
};

static void add_product_row(struct multiplier *m, const struct row *a, const struct row *b)
{
    struct problem *p = m->p;
    if (!spend(&p->work, 2) || row_degree(p, a) + row_degree(p, b) != m->degree ||
        m->products.count == MAX_PRODUCTS || !can_multiply(p, b))
        return;
    const struct row *product = row_product(p, a, b);
    if (!exhausted(&p->work) && is_within(p, product, m->reach))
        (void)vec_push(p->work.cx, &m->products, product);
}

/* Multiplies equalities by columns, or else inequalities by each other. */
static void multiply_all(struct multiplier *m, struct system base, bool equalities)
{
    struct problem *p = m->p;
    for (size_t i = 0; i < base.count && !exhausted(&p->work); i++) {
        const struct row *row = base.at[i].row;
        if (row->equality != equalities || row_degree(p, row) >= m->degree || !can_multiply(p, row))
            continue;
        for (size_t j = 0; equalities && j < m->columns; j++)
            if (degree_at(p, p->active.at[j]) < m->degree)
                add_product_row(m, row, row_single(&p->work, 1, p->active.at[j], 0));
        for (size_t j = 0; !equalities && j <= i; j++)
            if (!base.at[j].row->equality)
                add_product_row(m, row, base.at[j].row);
    }
}

/* Low degrees go first, since the number of products is limited. */
static void add_products(struct multiplier *m, struct system base, unsigned highest,
                         bool equalities)
{
    m->products.count = 0;
    for (m->degree = 2; m->degree <= highest && m->degree <= MAX_DEGREE; m->degree++)
        multiply_all(m, base, equalities);
    for (size_t i = 0; i < m->products.count; i++) {
        activate_columns(m->p, m->products.at[i]);
        add_row(m->p, m->products.at[i]);
    }
}

/* Equalities go last, so that they reach the monomials that the others bring. */
static void add_consequences(struct multiplier *m, struct system base, unsigned highest)
{
    struct problem *p = m->p;
    add_products(m, base, highest, false);
    for (size_t i = 0; i < base.count && !exhausted(&p->work); i++) {
        const struct row *row = base.at[i].row;
        for (num sign = row->equality ? -1 : 1; sign <= 1 && can_multiply(p, row); sign += 2)
            add_squares(p, row, sign);
    }
    add_products(m, base, highest, true);
}

bool refute_by_products(struct problem *p, enum reach reach)
{
    struct work *work = &p->work;
    struct branch branch = branch_enter(p);
    unsigned highest = add_factors(p) + (reach == HIGHER_DEGREE);
    struct multiplier m = {p, reach, .columns = p->active.count};
    add_consequences(&m, system_of(work, &p->rows), highest);
    struct system all = system_of(work, &p->rows);
    m.products.count = 0;
    for (size_t i = 0; i < all.count; i++)
        (void)vec_push(work->cx, &m.products, all.at[i].row);
    bool refuted = all.contradictory || refute_in_rationals(work, &m.products, p->columns.count);
    vec_free(work->cx, &m.products);
    branch_leave(p, branch);
    return refuted;
}
