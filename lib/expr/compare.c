/* The order of atoms, monomials and dims, where their keys do not settle it. */
#include "expr/expr.h"

__attribute__((noinline)) static int compare_atoms(const sd_ctx *cx, sd_expr a, sd_expr b)
{
    const struct node *left = expr_node(cx, a), *right = expr_node(cx, b);
    if (left->kind != right->kind)
        return left->kind - right->kind;
    if (left->kind == NODE_SYMBOL) {
        int order = strcmp(symbol_name(cx, a), symbol_name(cx, b));
        return order ? order : left->flags - right->flags;
    }
    int order = (int)atom_arity(cx, a) - (int)atom_arity(cx, b);
    for (uint32_t i = 0; !order && i < atom_arity(cx, a); i++)
        order = expr_compare(cx, atom_operand(cx, a, i), atom_operand(cx, b, i));
    return order;
}

int monomial_compare_fully(const sd_ctx *cx, sd_expr a, sd_expr b)
{
    if (expr_node(cx, a)->kind != NODE_MONOMIAL)
        return compare_atoms(cx, a, b);
    /* Equal keys mean equal degrees, so both are products and they differ somewhere. */
    const sd_expr *left = (const sd_expr *)(expr_node(cx, a)->terms + 1);
    const sd_expr *right = (const sd_expr *)(expr_node(cx, b)->terms + 1);
    while (*left == *right) {
        left++;
        right++;
    }
    return monomial_compare(cx, *left, *right);
}

int expr_compare(const sd_ctx *cx, sd_expr a, sd_expr b)
{
    if (a == b)
        return 0;
    struct poly left = expr_poly(cx, a), right = expr_poly(cx, b);
    for (uint32_t i = 0; i < left.count && i < right.count; i++) {
        int order = monomial_compare(cx, left.terms[i].monomial, right.terms[i].monomial);
        if (!order) /* the larger coefficient first, so that x comes before -x */
            order = num_compare(right.terms[i].coefficient, left.terms[i].coefficient);
        if (order)
            return order;
    }
    if (left.count != right.count)
        return left.count > right.count ? -1 : 1;
    return num_compare(left.constant, right.constant);
}
