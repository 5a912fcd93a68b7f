/* Two indices are equal only if all their digits are. That shows a permutation of digits to be one
 * to one: the digits' equations are solved for their floors, until the indices themselves cancel.
 */
#include "prove/decide.h"

/* Appends the comparisons that all hold wherever `cond` does. */
static void list_conjuncts(sd_ctx *cx, sd_cond cond, bool negated, cond_list *out)
{
    if (cond_is_comparison(cond)) {
        (void)vec_push(cx, out, negated ? sd_not(cx, cond) : cond);
    } else if (cond->relation == SD_NOT) {
        list_conjuncts(cx, cond->first, !negated, out);
    } else if ((cond->relation == SD_AND) != negated) {
        list_conjuncts(cx, cond->first, negated, out);
        list_conjuncts(cx, cond->second, negated, out);
    }
}

/* Whether `e` is 0 wherever the dims in `zeros` are, which are overwritten. */
static bool vanishes(sd_ctx *cx, sd_expr e, expr_list zeros, int64_t *steps)
{
    for (size_t i = 0; i < zeros.count && e != ZERO && *steps > 0 && !failed(cx); i++) {
        struct solved_atom solved = solve_for_atom(cx, zeros.at[i]);
        for (size_t j = i + 1; solved.atom && j < zeros.count; j++) {
            zeros.at[j] = expr_replace_atom(cx, zeros.at[j], solved);
            *steps -= (int64_t)DIM_STEPS * (expr_poly(cx, zeros.at[j]).count + 1);
        }
        e = solved.atom ? expr_replace_atom(cx, e, solved) : e;
    }
    return e == ZERO;
}

bool holds_by_equal_digits(sd_ctx *cx, sd_cond claim, int64_t *steps)
{
    cond_list facts = {0}, given = {0};
    expr_list zeros = {0}, scratch = {0};
    list_conjuncts(cx, claim, true, &given);
    size_t denials = given.count;
    expr_list symbols = facts_about(cx, claim, NEAR_FACTS, &facts);
    vec_free(cx, &symbols);
    for (size_t i = 0; i < facts.count; i++)
        list_conjuncts(cx, facts.at[i], false, &given);
    for (size_t i = 0; i < given.count && !failed(cx); i++)
        if (given.at[i]->relation == SD_EQ && given.at[i]->flags & HAS_DIV)
            list_digit_differences(cx, given.at[i], &zeros, steps);
    bool shown = false;
    for (size_t i = 0; zeros.count && i < denials && !shown && !failed(cx); i++) {
        sd_cond denial = given.at[i];
        scratch.count = 0;
        for (size_t j = 0; !relation_holds(denial->relation, 0) && j < zeros.count; j++)
            (void)vec_push(cx, &scratch, zeros.at[j]);
        shown =
            scratch.count && vanishes(cx, sd_sub(cx, denial->left, denial->right), scratch, steps);
    }
    vec_free(cx, &facts);
    vec_free(cx, &given);
    vec_free(cx, &zeros);
    vec_free(cx, &scratch);
    return !recover(cx, SD_ERR_LIMIT) && !failed(cx) && shown;
}
