/* The residues of a product's factors fix its own, which settles n*(n + 1) % 2 == 0. */
#include "prove/search/problem.h"

enum { MAX_RESIDUE_CASES = 4096, MAX_RESIDUE_FACTORS = 12 };

/* column = modulus*quotient + its residue. */
struct congruent {
    uint32_t column, quotient;
};

struct residues {
    struct problem *p;
    sd_expr factors[MAX_RESIDUE_FACTORS];
    size_t count;
    num modulus;
    struct map values; /* the residue of each factor in the current case */
    VEC(struct congruent) columns;
};

static bool take_factor(struct residues *r, sd_expr atom)
{
    for (size_t i = 0; i < r->count; i++)
        if (r->factors[i] == atom)
            return true;
    if (r->count == MAX_RESIDUE_FACTORS)
        return false;
    r->factors[r->count++] = atom;
    return true;
}

/* The number of cases, or some number above the limit. */
static num case_count(const struct residues *r, num modulus)
{
    num cases = 1;
    for (size_t i = 0; i < r->count && cases <= MAX_RESIDUE_CASES; i++)
        cases = num_mul(r->p->work.cx, cases, modulus);
    return cases;
}

/* Takes the factors of the products in `row`, and makes the modulus a multiple of `divisor`, unless
 * that gives too many cases. */
static void take_divisor(struct residues *r, const struct row *row, num divisor)
{
    struct problem *p = r->p;
    size_t before = r->count;
    bool fits = true, has_product = false;
    FOR_CELLS (cell, row) {
        unsigned degree = degree_at(p, cell->column);
        has_product |= degree > 1;
        for (unsigned i = 0; degree > 1 && i < degree; i++)
            fits &= take_factor(r, monomial_atoms(p->work.cx, monomial_at(p, cell->column))[i]);
    }
    num modulus = num_lcm(p->work.cx, r->modulus, divisor);
    if (has_product && fits && case_count(r, modulus) <= MAX_RESIDUE_CASES)
        r->modulus = modulus;
    else
        r->count = before;
}

/* Residues matter where a product is divided by a constant, or is in an equality. */
static void choose_modulus(struct residues *r)
{
    struct problem *p = r->p;
    sd_ctx *cx = p->work.cx;
    for (size_t i = 0; i < p->active.count && spend(&p->work, 1); i++) {
        sd_expr floor = monomial_at(p, p->active.at[i]);
        if (expr_kind(cx, floor) == NODE_DIV && expr_is_constant(cx, atom_operand(cx, floor, 1)))
            take_divisor(r, row_of(p, atom_operand(cx, floor, 0)),
                         expr_constant(cx, atom_operand(cx, floor, 1)));
    }
    for (size_t i = 0; i < p->rows.count; i++) {
        const struct row *row = p->rows.at[i];
        for (uint32_t j = 0; row->equality && j < row->count && spend(&p->work, row->count); j++)
            take_divisor(r, row, row->cells[j].value);
    }
}

/* Gives a quotient column to each monomial that is made of the chosen factors. */
static void choose_columns(struct residues *r)
{
    struct problem *p = r->p;
    sd_ctx *cx = p->work.cx;
    for (size_t i = 0; i < r->count; i++)
        map_put(cx, &r->values, r->factors[i], 0);
    for (size_t i = 0; i < p->active.count; i++) {
        uint32_t column = p->active.at[i];
        bool covered = true;
        for (unsigned j = 0; j < degree_at(p, column); j++)
            covered &= map_find(&r->values, monomial_atoms(cx, monomial_at(p, column))[j]) != NULL;
        if (covered)
            (void)vec_push(cx, &r->columns, (struct congruent){column, column_for(p, SD_POISON)});
    }
}

/* The digits of `index` are the factors' residues. */
static enum outcome explore_residues(struct residues *r, num index)
{
    struct problem *p = r->p;
    struct work *work = &p->work;
    for (size_t i = 0; i < r->count; i++, index /= r->modulus)
        map_put(work->cx, &r->values, r->factors[i], (uint64_t)(index % r->modulus));
    struct branch branch = branch_enter(p);
    for (size_t i = 0; i < r->columns.count; i++) {
        struct congruent it = r->columns.at[i];
        num value = 0;
        expr_evaluate(work->cx, monomial_at(p, it.column), &r->values, &value);
        const struct row *multiple = row_combine(work, 1, row_single(work, 1, it.column, 0), -1,
                                                 row_single(work, r->modulus, it.quotient, 0));
        add_row(p, row_equality(work, multiple, -num_mod(work->cx, value, r->modulus)));
    }
    enum outcome outcome = explore(p);
    branch_leave(p, branch);
    return outcome;
}

enum outcome split_residues(struct problem *p)
{
    struct residues r = {p, .modulus = 1};
    choose_modulus(&r);
    if (r.modulus == 1 || exhausted(&p->work))
        return UNDECIDED;
    choose_columns(&r);
    p->tactics.residues = false;
    enum outcome outcome = INFEASIBLE;
    for (num index = 0; index < case_count(&r, r.modulus) && outcome == INFEASIBLE; index++)
        outcome = explore_residues(&r, index);
    p->tactics.residues = true;
    map_free(p->work.cx, &r.values);
    vec_free(p->work.cx, &r.columns);
    return outcome;
}
