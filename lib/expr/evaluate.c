/* Exact evaluation of dims and conditions. Nothing here interns a node. */
#include "expr/select.h"

static bool evaluate_test(sd_ctx *cx, sd_expr test, struct map *point, bool *holds)
{
    sd_relation relation = test_relation(cx, test);
    sd_expr first = atom_operand(cx, test, 1), second = atom_operand(cx, test, 2);
    if (relation < SD_AND) {
        num left, right;
        if (!expr_evaluate(cx, first, point, &left) || !expr_evaluate(cx, second, point, &right))
            return false;
        *holds = relation_holds(relation, num_compare(left, right));
        return true;
    }
    if (!evaluate_test(cx, first, point, holds))
        return false;
    if (relation == SD_NOT)
        *holds = !*holds;
    else if (*holds == (relation == SD_AND))
        return evaluate_test(cx, second, point, holds);
    return true;
}

static bool evaluate_select(sd_ctx *cx, sd_expr atom, struct map *point, num *value)
{
    bool holds;
    return evaluate_test(cx, select_test(cx, atom), point, &holds) &&
           expr_evaluate(cx, select_arm(cx, atom, holds), point, value);
}

static num operate(sd_ctx *cx, enum node_kind kind, num a, num b)
{
    if (!is_quotient(kind))
        return kind == NODE_MAX ? num_max(a, b) : num_mul(cx, a, b);
    return kind == NODE_TRUNC && (a < 0) != (b < 0) ? num_ceildiv(cx, a, b)
                                                    : num_floordiv(cx, a, b);
}

static bool evaluate_operator(sd_ctx *cx, sd_expr atom, struct map *point, num *value)
{
    enum node_kind kind = expr_kind(cx, atom);
    if (!expr_evaluate(cx, atom_operand(cx, atom, 0), point, value))
        return false;
    for (uint32_t i = 1; i < atom_arity(cx, atom); i++) {
        num next;
        if (!expr_evaluate(cx, atom_operand(cx, atom, i), point, &next) ||
            (is_quotient(kind) && !next))
            return false;
        *value = operate(cx, kind, *value, next);
    }
    return true;
}

static bool evaluate_atom(sd_ctx *cx, sd_expr atom, struct map *point, num *value)
{
    const uint64_t *known = map_find(point, atom);
    if (known) {
        *value = (num)*known;
        return true;
    }
    enum node_kind kind = expr_kind(cx, atom);
    if (kind == NODE_SYMBOL)
        return fail(cx, SD_ERR_ARGUMENT, "%s has no value",
                    sd_printable(cx, symbol_name(cx, atom)));
    bool defined = kind == NODE_SELECT ? evaluate_select(cx, atom, point, value)
                                       : evaluate_operator(cx, atom, point, value);
    return defined && !failed(cx) && map_put(cx, point, atom, (uint64_t)*value);
}

bool expr_evaluate(sd_ctx *cx, sd_expr e, struct map *point, num *value)
{
    struct poly poly = expr_poly(cx, e);
    num total = poly.constant;
    FOR_TERMS (term, poly) {
        num product = term->coefficient, factor;
        for (unsigned i = 0; i < expr_degree(cx, term->monomial); i++) {
            if (!evaluate_atom(cx, monomial_atoms(cx, term->monomial)[i], point, &factor))
                return false;
            product = num_mul(cx, product, factor);
        }
        total = num_add(cx, total, product);
    }
    *value = total;
    return !failed(cx);
}

bool cond_evaluate(sd_ctx *cx, sd_cond cond, struct map *point, bool *holds)
{
    if (cond_is_comparison(cond)) {
        num guard, left, right;
        if (!expr_evaluate(cx, cond->guard, point, &guard) || !guard ||
            !expr_evaluate(cx, cond->left, point, &left) ||
            !expr_evaluate(cx, cond->right, point, &right))
            return false;
        *holds = relation_holds(cond->relation, num_compare(left, right));
        return true;
    }
    if (!cond_evaluate(cx, cond->first, point, holds))
        return false;
    if (cond->relation == SD_NOT)
        *holds = !*holds;
    else if (*holds == (cond->relation == SD_AND))
        return cond_evaluate(cx, cond->second, point, holds);
    return true;
}

static struct map bind(sd_ctx *cx, size_t count, const sd_expr *symbols, const int64_t *values)
{
    struct map point = {0};
    for (size_t i = 0; i < count; i++) {
        num value = num_from_int(cx, values[i]);
        if (expr_check_binding(cx, symbols[i], value))
            map_put(cx, &point, symbols[i], (uint64_t)value);
    }
    return point;
}

static bool report_evaluation(sd_ctx *cx, struct map *point, bool defined)
{
    map_free(cx, point);
    return defined || fail(cx, SD_ERR_ZERO_DIVISION, "division by zero");
}

bool sd_evaluate(sd_ctx *cx, sd_expr e, size_t count, const sd_expr *symbols, const int64_t *values,
                 int64_t *result)
{
    if (!expr_usable(cx, e))
        return false;
    struct map point = bind(cx, count, symbols, values);
    num value = 0;
    return report_evaluation(cx, &point, expr_evaluate(cx, e, &point, &value)) &&
           (num_to_int(value, result) || fail(cx, SD_ERR_LIMIT, "the value does not fit 64 bits"));
}

bool sd_cond_evaluate(sd_ctx *cx, sd_cond cond, size_t count, const sd_expr *symbols,
                      const int64_t *values, bool *holds)
{
    if (!cond_usable(cx, cond))
        return false;
    struct map point = bind(cx, count, symbols, values);
    return report_evaluation(cx, &point, cond_evaluate(cx, cond, &point, holds));
}
