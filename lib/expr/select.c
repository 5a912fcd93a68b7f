#include "expr/select.h"

/* ---- Conditions as tests, and back ---- */

static sd_expr test_of(sd_ctx *cx, sd_cond cond)
{
    bool compares = cond_is_comparison(cond);
    sd_expr operands[] = {DIM(cond->relation), compares ? cond->left : test_of(cx, cond->first),
                          compares       ? cond->right
                          : cond->second ? test_of(cx, cond->second)
                                         : ZERO};
    return intern_operator(cx, NODE_TEST, operands, COUNT_OF(operands), 0);
}

struct reader {
    sd_ctx *cx;
    sd_cond (*compare)(const struct reader *, sd_expr, sd_relation, sd_expr);
    sd_expr (*change)(void *, sd_expr);
    void *data;
    enum knowledge knowledge;
};

/* Joins from the left, as the parser does, so that the text reads back as the same tree. */
static sd_cond join(sd_ctx *cx, sd_relation relation, sd_cond first, sd_cond second)
{
    if (!second || second == cond_of(relation == SD_OR))
        return second;
    if (second->relation == relation)
        return join(cx, relation, join(cx, relation, first, second->first), second->second);
    return (relation == SD_AND ? sd_and : sd_or)(cx, first, second);
}

static sd_cond read_test(const struct reader *reader, sd_expr test)
{
    sd_ctx *cx = reader->cx;
    sd_relation relation = test_relation(cx, test);
    sd_expr left = atom_operand(cx, test, 1), right = atom_operand(cx, test, 2);
    if (relation < SD_AND)
        return reader->compare(reader, left, relation, right);
    sd_cond first = read_test(reader, left), decisive = cond_of(relation == SD_OR);
    if (relation == SD_NOT)
        return sd_not(cx, first);
    if (!first || first == decisive)
        return first;
    sd_cond second = read_test(reader, right);
    if (first != cond_of(relation == SD_AND) && recover(cx, SD_ERR_ZERO_DIVISION))
        return decisive;
    return join(cx, relation, first, second);
}

static sd_cond compare_as_it_is(const struct reader *reader, sd_expr left, sd_relation relation,
                                sd_expr right)
{
    return sd_compare(reader->cx, left, relation, right);
}

sd_cond select_condition(sd_ctx *cx, sd_expr atom)
{
    return read_test(&(struct reader){cx, compare_as_it_is}, select_test(cx, atom));
}

sd_cond sd_select_cond(sd_ctx *cx, sd_expr e)
{
    if (expr_usable(cx, e) && expr_kind(cx, e) == NODE_SELECT)
        return select_condition(cx, e);
    record_error(cx, SD_ERR_ARGUMENT, "only a select has a condition");
    return NULL;
}

/* ---- Building ---- */

static sd_cond compare_by_bounds(const struct reader *reader, sd_expr left, sd_relation relation,
                                 sd_expr right)
{
    sd_ctx *cx = reader->cx;
    if (reader->change) {
        left = reader->change(reader->data, left);
        right = reader->change(reader->data, right);
    }
    struct range range = expr_range(cx, sd_sub(cx, left, right), reader->knowledge);
    enum truth truth = failed(cx) ? MAYBE : relation_on_range(relation, range);
    return truth == MAYBE ? sd_compare(cx, left, relation, right) : cond_of(truth == ALWAYS);
}

sd_expr sd_select(sd_ctx *cx, sd_cond cond, sd_expr then, sd_expr otherwise)
{
    if (!cond_usable(cx, cond) || !expr_usable(cx, then) || !expr_usable(cx, otherwise))
        return SD_POISON;
    if (then == otherwise)
        return then;
    sd_expr test = test_of(cx, cond);
    cond = test ? read_test(&(struct reader){cx, compare_by_bounds}, test) : NULL;
    if (!cond || cond == &cond_true || cond == &cond_false)
        return !cond ? SD_POISON : cond == &cond_true ? then : otherwise;
    return intern_operator(cx, NODE_SELECT, (sd_expr[]){test_of(cx, cond), then, otherwise}, 3,
                           HAS_SELECT);
}

sd_expr select_map(sd_ctx *cx, sd_expr atom, sd_expr (*change)(void *, sd_expr), void *data,
                   enum knowledge knowledge)
{
    struct reader reader = {cx, compare_by_bounds, change, data, knowledge};
    sd_cond cond = read_test(&reader, select_test(cx, atom));
    if (!cond || cond == &cond_true || cond == &cond_false)
        return cond ? change(data, select_arm(cx, atom, cond == &cond_true)) : SD_POISON;
    sd_expr then = change(data, select_arm(cx, atom, true));
    if (recover(cx, SD_ERR_ZERO_DIVISION))
        return change(data, select_arm(cx, atom, false));
    sd_expr otherwise = change(data, select_arm(cx, atom, false));
    return recover(cx, SD_ERR_ZERO_DIVISION) ? then : sd_select(cx, cond, then, otherwise);
}

sd_expr guard_of_cond(sd_ctx *cx, sd_cond cond)
{
    if (!cond_usable(cx, cond) || !(cond->flags & HAS_PARTIAL))
        return failed(cx) ? SD_POISON : ONE;
    if (cond_is_comparison(cond))
        return cond->guard;
    sd_expr first = guard_of_cond(cx, cond->first);
    if (cond->relation == SD_NOT)
        return first;
    sd_cond goes_on = cond->relation == SD_AND ? cond->first : sd_not(cx, cond->first);
    return sd_mul(cx, first, sd_select(cx, goes_on, guard_of_cond(cx, cond->second), ONE));
}
