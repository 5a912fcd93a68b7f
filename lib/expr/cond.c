#include "expr/cond.h"

enum { SHARED_CONDS = 2 };

const struct sd_condition cond_true = {SD_EQ, ZERO, ZERO, ONE, NULL, NULL, 1, 1, 0, 0};
const struct sd_condition cond_false = {SD_EQ, ZERO, ONE, ONE, NULL, NULL, 2, 1, 0, 0};

bool cond_usable(sd_ctx *cx, sd_cond cond)
{
    if (failed(cx))
        return false;
    if (cond == &cond_true || cond == &cond_false)
        return true;
    size_t index = cond ? cond->id - SHARED_CONDS - 1 : SIZE_MAX;
    return (index < cx->conds.count && cx->conds.at[index] == cond) ||
           fail(cx, SD_ERR_ARGUMENT, "a condition is NULL or belongs to another context");
}

static bool same_cond(sd_cond a, sd_cond b)
{
    return a->relation == b->relation && a->left == b->left && a->right == b->right &&
           a->guard == b->guard && a->first == b->first && a->second == b->second;
}

static sd_cond intern_cond(sd_ctx *cx, struct sd_condition cond)
{
    if (same_cond(&cond, &cond_true) || same_cond(&cond, &cond_false))
        return cond_of(cond.right == ZERO);
    uint64_t hash = hash_mix(cond.relation, (uint64_t)cond.left << 32 | cond.right);
    hash = hash_mix(hash, cond.first ? (uint64_t)cond.first->id << 32 : cond.guard);
    hash = hash_mix(hash, cond.second ? cond.second->id : 0);
    struct probe probe = table_probe(&cx->cond_table, hash);
    for (uint32_t id; (id = probe_next(&probe));)
        if (same_cond(cx->conds.at[id - SHARED_CONDS - 1], &cond))
            return cx->conds.at[id - SHARED_CONDS - 1];

    cond.id = (uint32_t)cx->conds.count + SHARED_CONDS + 1;
    struct sd_condition *copy = arena_copy(cx, &cx->arena, &cond, sizeof cond);
    if (!copy || !vec_reserve(cx, &cx->conds, 1) ||
        !enroll(cx, &cx->cond_table, hash, cond.id, &cx->conds.count))
        return NULL;
    return cx->conds.at[cx->conds.count++] = copy;
}

sd_cond cond_guarded(sd_ctx *cx, sd_expr left, sd_relation relation, sd_expr right, sd_expr guard)
{
    if (relation < SD_EQ || relation > SD_GE)
        record_error(cx, SD_ERR_ARGUMENT, "relation %d is not a comparison", (int)relation);
    if (!expr_usable(cx, left) || !expr_usable(cx, right) || !expr_usable(cx, guard))
        return NULL;
    unsigned flags = expr_flags(cx, left) | expr_flags(cx, right) | expr_flags(cx, guard);
    return intern_cond(
        cx, (struct sd_condition){relation, left, right, guard, .weight = 1,
                                  .flags = (uint16_t)(guard == ONE ? flags : flags | HAS_PARTIAL)});
}

sd_cond sd_compare(sd_ctx *cx, sd_expr left, sd_relation relation, sd_expr right)
{
    return cond_guarded(cx, left, relation, right, ONE);
}

static sd_cond connect(sd_ctx *cx, sd_relation relation, sd_cond first, sd_cond second)
{
    struct sd_condition cond = {relation, .first = first, .second = second};
    sd_cond other = second ? second : first;
    cond.weight = first->weight + (second ? second->weight : 0);
    cond.depth = (uint16_t)(1 + (first->depth > other->depth ? first->depth : other->depth));
    cond.flags = first->flags | other->flags;
    if (cond.depth <= MAX_COND_DEPTH && cond.weight <= MAX_COND_WEIGHT)
        return intern_cond(cx, cond);
    record_error(cx, SD_ERR_LIMIT, "a condition may nest %d deep and hold %d comparisons",
                 MAX_COND_DEPTH, MAX_COND_WEIGHT);
    return NULL;
}

static sd_cond join_conds(sd_ctx *cx, sd_relation relation, sd_cond a, sd_cond b)
{
    if (!cond_usable(cx, a) || !cond_usable(cx, b))
        return NULL;
    sd_cond neutral = cond_of(relation == SD_AND), decisive = cond_of(relation != SD_AND);
    if (a == b || a == decisive || b == neutral)
        return a;
    /* `a` is evaluated first, so it cannot be dropped if it may divide by zero. */
    if (a == neutral || (b == decisive && !(a->flags & HAS_PARTIAL)))
        return b;
    return connect(cx, relation, a, b);
}

sd_cond sd_and(sd_ctx *cx, sd_cond a, sd_cond b)
{
    return join_conds(cx, SD_AND, a, b);
}

sd_cond sd_or(sd_ctx *cx, sd_cond a, sd_cond b)
{
    return join_conds(cx, SD_OR, a, b);
}

sd_cond sd_not(sd_ctx *cx, sd_cond a)
{
    if (!cond_usable(cx, a))
        return NULL;
    if (a == &cond_true || a == &cond_false)
        return cond_of(a == &cond_false);
    if (cond_is_comparison(a))
        return cond_guarded(cx, a->left, relation_negated(a->relation), a->right, a->guard);
    return a->relation == SD_NOT ? a->first : connect(cx, SD_NOT, a, NULL);
}

sd_relation relation_negated(sd_relation relation)
{
    static const sd_relation opposite[] = {[SD_EQ] = SD_NE, [SD_NE] = SD_EQ, [SD_LT] = SD_GE,
                                           [SD_LE] = SD_GT, [SD_GT] = SD_LE, [SD_GE] = SD_LT};
    return opposite[relation];
}

bool relation_holds(sd_relation relation, num difference)
{
    if (difference == 0)
        return relation == SD_EQ || relation == SD_LE || relation == SD_GE;
    if (difference < 0)
        return relation == SD_NE || relation == SD_LT || relation == SD_LE;
    return relation == SD_NE || relation == SD_GT || relation == SD_GE;
}

enum truth relation_on_range(sd_relation relation, struct range range)
{
    bool may_hold = false, may_fail = false;
    for (num sign = -1; sign <= 1; sign++) {
        bool reached = sign < 0   ? range.low < 0
                       : sign > 0 ? range.high > 0
                                  : !range_excludes_zero(range);
        *(relation_holds(relation, sign) ? &may_hold : &may_fail) |= reached;
    }
    return !may_hold ? NEVER : may_fail ? MAYBE : ALWAYS;
}

sd_relation sd_cond_relation(sd_ctx *cx, sd_cond cond)
{
    return cond_usable(cx, cond) ? cond->relation : (sd_relation)0;
}

sd_expr sd_cond_side(sd_ctx *cx, sd_cond cond, size_t index)
{
    if (!cond_usable(cx, cond) || !cond_is_comparison(cond) || index > 1)
        return fail(cx, SD_ERR_ARGUMENT, "the condition has no side %zu", index);
    return index ? cond->right : cond->left;
}

sd_cond sd_cond_operand(sd_ctx *cx, sd_cond cond, size_t index)
{
    sd_cond operand = NULL;
    if (cond_usable(cx, cond) && index < 2)
        operand = index ? cond->second : cond->first;
    if (!operand)
        record_error(cx, SD_ERR_ARGUMENT, "the condition has no operand %zu", index);
    return operand;
}

void cond_collect_symbols(sd_ctx *cx, sd_cond cond, struct map *seen, expr_list *symbols)
{
    if (!cond)
        return;
    cond_collect_symbols(cx, cond->first, seen, symbols);
    cond_collect_symbols(cx, cond->second, seen, symbols);
    expr_collect_symbols(cx, cond->left, seen, symbols);
    expr_collect_symbols(cx, cond->right, seen, symbols);
    expr_collect_symbols(cx, cond->guard, seen, symbols);
}

expr_list cond_symbols(sd_ctx *cx, sd_cond cond)
{
    struct map seen = {0};
    expr_list symbols = {0};
    cond_collect_symbols(cx, cond, &seen, &symbols);
    map_free(cx, &seen);
    return symbols;
}

sd_cond cond_map_dims(sd_ctx *cx, sd_cond cond, sd_expr (*change)(void *, sd_expr), void *data)
{
    if (!cond_usable(cx, cond))
        return NULL;
    if (cond_is_comparison(cond)) {
        sd_expr left = change(data, cond->left), right = change(data, cond->right);
        return cond_guarded(cx, left, cond->relation, right, change(data, cond->guard));
    }
    sd_cond first = cond_map_dims(cx, cond->first, change, data);
    if (cond->relation == SD_NOT)
        return sd_not(cx, first);
    return join_conds(cx, cond->relation, first, cond_map_dims(cx, cond->second, change, data));
}
