/* Splitting on what a factor is multiplied by.
 *
 * (a + b)//d - a//d - b//d is 0 or 1, though no one of the floors is bounded. Such a form appears
 * if remainders are taken to be 0 and their symbols eliminated: what is left is d times it. This
 * only chooses where to split, so it need not be exact. */
#include "prove/search/problem.h"

enum {
    MAX_RELATIONS = 16,      /* rows that are searched for cofactors */
    MAX_RELATION_CELLS = 24, /* terms in one */
    MAX_COFACTORS = 12,
    COFACTOR_VALUES = 3 /* that a cut tries one by one */
};

/* Dims that are 0, or small beside their products. */
struct relations {
    sd_expr at[MAX_RELATIONS];
    size_t count;
};

struct cofactors {
    struct cofactor {
        sd_expr form, factor;
    } at[MAX_COFACTORS];
    size_t count;
};

static void take_relation(sd_ctx *cx, struct relations *relations, sd_expr e)
{
    if (relations->count < MAX_RELATIONS && expr_poly(cx, e).count <= MAX_RELATION_CELLS)
        relations->at[relations->count++] = e;
}

/* The most exact come first: equalities, then remainders, then other rows that hold products. */
static void find_relations(struct problem *p, struct relations *relations)
{
    sd_ctx *cx = p->work.cx;
    struct system system = system_of(&p->work, &p->rows);
    for (size_t i = 0; i < system.count; i++)
        if (system.at[i].row->equality)
            take_relation(cx, relations, row_dim(p, system.at[i].row));
    for (size_t i = 0; i < p->active.count; i++) {
        sd_expr floor = monomial_at(p, p->active.at[i]);
        if (expr_kind(cx, floor) == NODE_DIV)
            take_relation(cx, relations,
                          sd_sub(cx, atom_operand(cx, floor, 0),
                                 sd_mul(cx, floor, atom_operand(cx, floor, 1))));
    }
    for (size_t i = 0; i < system.count; i++) {
        const struct row *row = system.at[i].row;
        if (!row->equality && row->count > 1 && row_degree(p, row) > 1)
            take_relation(cx, relations, row_dim(p, row));
    }
}

static void take_cofactor(sd_ctx *cx, struct cofactors *found, sd_expr e, sd_expr factor)
{
    sd_expr quotient = poly_divide(cx, e, factor).quotient;
    if (expr_poly(cx, quotient).count < 2 || found->count == MAX_COFACTORS)
        return;
    sd_expr form = expr_primitive(cx, quotient).part;
    for (size_t i = 0; i < found->count; i++)
        if (found->at[i].form == form)
            return;
    found->at[found->count++] = (struct cofactor){form, factor};
}

/* Divides `e` by each divisor of the problem, or else by each atom. */
static void take_cofactors(struct problem *p, struct cofactors *found, sd_expr e, bool by_divisors)
{
    sd_ctx *cx = p->work.cx;
    for (size_t i = 0; i < p->active.count && expr_degree(cx, e) > 1; i++) {
        sd_expr factor = monomial_at(p, p->active.at[i]);
        if (by_divisors)
            factor = expr_kind(cx, factor) == NODE_DIV ? atom_operand(cx, factor, 1) : ONE;
        if (expr_degree(cx, factor) && (by_divisors || expr_degree(cx, factor) == 1) &&
            spend(&p->work, (size_t)DIM_STEPS * expr_poly(cx, e).count))
            take_cofactor(cx, found, e, factor);
    }
}

static void find_cofactors(struct problem *p, struct cofactors *found)
{
    sd_ctx *cx = p->work.cx;
    struct relations relations = {0};
    find_relations(p, &relations);
    for (size_t i = 0; i < relations.count && !exhausted(&p->work); i++) {
        struct solved_atom replacement = solve_for_atom(cx, relations.at[i]);
        for (size_t j = i + 1; replacement.atom && j < relations.count; j++) {
            sd_expr next = expr_replace_atom(cx, relations.at[j], replacement);
            spend(&p->work, (size_t)DIM_STEPS * expr_poly(cx, next).count);
            if (expr_poly(cx, next).count <= MAX_RELATION_CELLS)
                relations.at[j] = next;
        }
    }
    for (int round = 0; round < 2; round++)
        for (size_t i = 0; i < relations.count; i++)
            take_cofactors(p, found, relations.at[i], round == 0);
}

/* The cofactor's true value at the latest point, which is likely among the few that it takes. */
static num likely_value(struct problem *p, sd_expr form)
{
    expr_list symbols = expr_symbols(p->work.cx, form);
    bool known = true;
    for (size_t i = 0; i < symbols.count; i++)
        known &= map_find(&p->point, symbols.at[i]) != NULL;
    vec_free(p->work.cx, &symbols);
    num value = 0;
    return known && expr_evaluate(p->work.cx, form, &p->point, &value) ? value : 0;
}

enum outcome split_cofactors(struct problem *p)
{
    struct cofactors found = {0};
    num values[MAX_COFACTORS];
    find_cofactors(p, &found);
    for (size_t i = 0; i < found.count; i++)
        values[i] = num_sub(p->work.cx, likely_value(p, found.at[i].form), COFACTOR_VALUES / 2);
    enum outcome outcome = UNDECIDED;
    p->tactics.cofactors--;
    for (size_t i = 0; i < found.count && !outcome && !exhausted(&p->work); i++) {
        struct branch branch = branch_enter(p);
        outcome = split_on_cut(
            p,
            &(struct cut){found.at[i].form, values[i], COFACTOR_VALUES, {found.at[i].factor}, 1});
        branch_leave(p, branch);
    }
    p->tactics.cofactors++;
    return outcome;
}
