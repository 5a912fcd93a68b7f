/* Compiles dims, as they are printed, and conditions into an evaluator's steps. */
#include "eval/program.h"
#include "expr/spell.h"
#include "expr/syntax.h"

#include <stdlib.h>

enum { MAX_STEPS = 1 << 28 };

struct compiler {
    sd_ctx *cx;
    VEC(struct step) steps;
    VEC(uint32_t) results;
    struct table operations; /* 1 + the slot of each step that has operands */
    struct map dims, conds;  /* their slots */
};

static uint32_t append(struct compiler *compiler, struct step step)
{
    if (compiler->steps.count == MAX_STEPS)
        record_error(compiler->cx, SD_ERR_LIMIT, "an evaluator may have %d steps", MAX_STEPS);
    if (failed(compiler->cx) || !vec_push(compiler->cx, &compiler->steps, step))
        return 0;
    return (uint32_t)compiler->steps.count - 1;
}

static uint32_t emit(struct compiler *compiler, enum operation operation, uint32_t left,
                     uint32_t right)
{
    if (failed(compiler->cx))
        return 0;
    uint64_t hash = hash_mix(operation, (uint64_t)left << 32 | right);
    struct probe probe = table_probe(&compiler->operations, hash);
    for (uint32_t id; (id = probe_next(&probe));) {
        struct step step = compiler->steps.at[id - 1];
        if (step.operation == operation && step.left == left && step.right == right)
            return id - 1;
    }
    uint32_t slot = append(compiler, (struct step){operation, .left = left, .right = right});
    table_insert(compiler->cx, &compiler->operations, hash, slot + 1);
    return slot;
}

static uint32_t compile_dim(struct compiler *compiler, sd_expr e);
static uint32_t compile_cond(struct compiler *compiler, sd_cond cond);

static uint32_t emit_not(struct compiler *compiler, uint32_t slot)
{
    return emit(compiler, STEP_EQ, slot, compile_dim(compiler, ZERO));
}

/* (test and then) + (not test and otherwise), so that a fault in the other arm goes no further. */
static uint32_t compile_select(struct compiler *compiler, sd_cond cond, const sd_expr *arms)
{
    uint32_t test = compile_cond(compiler, cond), opposite = emit_not(compiler, test);
    uint32_t then = emit(compiler, STEP_AND, test, compile_dim(compiler, arms[0]));
    return emit(compiler, STEP_ADD, then,
                emit(compiler, STEP_AND, opposite, compile_dim(compiler, arms[1])));
}

static uint32_t compile_new_dim(struct compiler *compiler, sd_expr e)
{
    static const enum operation operations[] = {
        [SD_ADD] = STEP_ADD,           [SD_MUL] = STEP_MUL,          [SD_FLOORDIV] = STEP_FLOORDIV,
        [SD_MOD] = STEP_MOD,           [SD_MIN] = STEP_MIN,          [SD_MAX] = STEP_MAX,
        [SD_TRUNCDIV] = STEP_TRUNCDIV, [SD_TRUNCMOD] = STEP_TRUNCMOD};
    sd_ctx *cx = compiler->cx;
    struct spelling spelling = expr_spelling(cx, e);
    if (spelling.kind == SD_INTEGER) {
        int64_t value = 0;
        bool fits = num_to_int(expr_constant(cx, e), &value);
        return append(compiler, (struct step){fits ? STEP_CONSTANT : STEP_TOO_LARGE, {value}});
    }
    if (!spelling.count)
        return fail(cx, SD_ERR_ARGUMENT, "%s is not among the evaluator's symbols", show(cx, e));
    if (spelling.kind == SD_SELECT)
        return compile_select(compiler, sd_select_cond(cx, e), spelling.operands);
    uint32_t slot = compile_dim(compiler, spelling.operands[0]);
    for (uint32_t i = 1; i < spelling.count; i++)
        slot = emit(compiler, operations[spelling.kind], slot,
                    compile_dim(compiler, spelling.operands[i]));
    return slot;
}

static uint32_t compile_dim(struct compiler *compiler, sd_expr e)
{
    if (!expr_usable(compiler->cx, e))
        return 0;
    const uint64_t *known = map_find(&compiler->dims, e);
    if (known)
        return (uint32_t)*known;
    uint32_t slot = compile_new_dim(compiler, e);
    map_put(compiler->cx, &compiler->dims, e, slot);
    return slot;
}

static uint32_t compile_comparison(struct compiler *compiler, sd_cond cond)
{
    sd_relation relation = cond->relation;
    bool swapped = relation == SD_GT || relation == SD_LE;
    uint32_t left = compile_dim(compiler, swapped ? cond->right : cond->left);
    uint32_t right = compile_dim(compiler, swapped ? cond->left : cond->right);
    uint32_t slot = emit(compiler, relation <= SD_NE ? STEP_EQ : STEP_LT, left, right);
    if (relation == SD_NE || relation == SD_LE || relation == SD_GE)
        slot = emit_not(compiler, slot);
    return cond->guard == ONE
               ? slot
               : emit(compiler, STEP_GUARD, compile_dim(compiler, cond->guard), slot);
}

static uint32_t compile_cond(struct compiler *compiler, sd_cond cond)
{
    if (!cond_usable(compiler->cx, cond))
        return 0;
    const uint64_t *known = map_find(&compiler->conds, cond->id);
    if (known)
        return (uint32_t)*known;
    uint32_t slot = cond_is_comparison(cond) ? compile_comparison(compiler, cond)
                                             : compile_cond(compiler, cond->first);
    if (cond->relation == SD_NOT)
        slot = emit_not(compiler, slot);
    else if (cond->second)
        slot = emit(compiler, cond->relation == SD_AND ? STEP_AND : STEP_OR, slot,
                    compile_cond(compiler, cond->second));
    map_put(compiler->cx, &compiler->conds, cond->id, slot);
    return slot;
}

static bool declare(struct compiler *compiler, sd_expr symbol)
{
    sd_ctx *cx = compiler->cx;
    int64_t low = sd_symbol_low(cx, symbol);
    if (failed(cx) || map_find(&compiler->dims, symbol))
        return fail(cx, SD_ERR_ARGUMENT, "the symbol %s is listed twice", show(cx, symbol));
    return map_put(cx, &compiler->dims, symbol,
                   append(compiler, (struct step){STEP_SYMBOL, {low}}));
}

static sd_evaluator *pack(const struct compiler *compiler, size_t symbol_count, size_t cond_count)
{
    size_t step_count = compiler->steps.count, result_count = compiler->results.count;
    sd_evaluator *evaluator = malloc(sizeof *evaluator + step_count * sizeof(struct step) +
                                     result_count * sizeof(uint32_t));
    if (!evaluator) {
        record_error(compiler->cx, SD_ERR_MEMORY, "out of memory");
        return NULL;
    }
    uint32_t *results = (uint32_t *)(evaluator->steps + step_count);
    *evaluator =
        (sd_evaluator){symbol_count, step_count, cond_count, result_count - cond_count, results};
    for (size_t i = 0; i < step_count; i++)
        evaluator->steps[i] = compiler->steps.at[i];
    for (size_t i = 0; i < result_count; i++)
        results[i] = compiler->results.at[i];
    return evaluator;
}

sd_evaluator *sd_evaluator_new(sd_ctx *cx, size_t symbol_count, const sd_expr *symbols,
                               size_t dim_count, const sd_expr *dims, size_t cond_count,
                               const sd_cond *conds)
{
    if (failed(cx))
        return NULL;
    struct compiler compiler = {cx};
    for (size_t i = 0; i < symbol_count && !failed(cx); i++)
        declare(&compiler, symbols[i]);
    for (size_t i = 0; i < cond_count && !failed(cx); i++)
        (void)vec_push(cx, &compiler.results, compile_cond(&compiler, conds[i]));
    for (size_t i = 0; i < dim_count && !failed(cx); i++)
        (void)vec_push(cx, &compiler.results, compile_dim(&compiler, dims[i]));
    sd_evaluator *evaluator = failed(cx) ? NULL : pack(&compiler, symbol_count, cond_count);
    vec_free(cx, &compiler.steps);
    vec_free(cx, &compiler.results);
    table_free(cx, &compiler.operations);
    map_free(cx, &compiler.dims);
    map_free(cx, &compiler.conds);
    return evaluator;
}

void sd_evaluator_free(sd_evaluator *evaluator)
{
    free(evaluator);
}
