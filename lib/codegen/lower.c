#include "codegen/lower.h"

#include "expr/spell.h"
#include "prove/facts.h"

struct lowering {
    sd_ctx *cx;
    struct range machine;
    struct listing listing;
    struct map dims, operations; /* the instruction that gives each */
};

static uint32_t append(struct lowering *state, struct instruction instruction)
{
    if (state->listing.code.count == MAX_INSTRUCTIONS)
        record_error(state->cx, SD_ERR_LIMIT, "a dim may take %d operations in C",
                     MAX_INSTRUCTIONS);
    if (failed(state->cx) || !vec_push(state->cx, &state->listing.code, instruction))
        return 0;
    return (uint32_t)state->listing.code.count - 1;
}

static uint32_t operate(struct lowering *state, struct instruction instruction)
{
    uint64_t key =
        (uint64_t)instruction.opcode << 48 | (uint64_t)instruction.left << 24 | instruction.right;
    const uint64_t *known = map_find(&state->operations, key);
    if (known)
        return (uint32_t)*known;
    uint32_t index = append(state, instruction);
    map_put(state->cx, &state->operations, key, index);
    return index;
}

static uint32_t lower(struct lowering *state, sd_expr e);

/* Applies an operator from left to right: to `first`, and to the operands of `root` from `next`. */
static uint32_t lower_rest(struct lowering *state, enum opcode opcode, uint32_t first,
                           struct spelling root, uint32_t next)
{
    for (; next < root.count; next++)
        first =
            operate(state, (struct instruction){opcode, first, lower(state, root.operands[next])});
    return first;
}

/* A product with `first` in place of its first operand. */
static uint32_t lower_product(struct lowering *state, sd_expr first, struct spelling product)
{
    if (first != ONE && first != DIM(-1))
        return lower_rest(state, OP_MULTIPLY, lower(state, first), product, 1);
    uint32_t rest = lower_rest(state, OP_MULTIPLY, lower(state, product.operands[1]), product, 2);
    return first == ONE ? rest : operate(state, (struct instruction){OP_NEGATE, rest, rest});
}

/* As in the text, a term with a minus sign is subtracted, if the machine has its constant. */
static uint32_t add_term(struct lowering *state, uint32_t total, sd_expr term)
{
    sd_ctx *cx = state->cx;
    struct spelling root = expr_spelling(cx, term);
    sd_expr factor = root.kind == SD_MUL ? root.operands[0] : term;
    if (!root.negative || !expr_is_constant(cx, factor) ||
        num_equal(expr_constant(cx, factor), state->machine.low))
        return operate(state, (struct instruction){OP_ADD, total, lower(state, term)});
    factor = expr_negate(cx, factor);
    uint32_t size = root.kind == SD_MUL ? lower_product(state, factor, root) : lower(state, factor);
    return operate(state, (struct instruction){OP_SUBTRACT, total, size});
}

static uint32_t lower_sum(struct lowering *state, struct spelling sum)
{
    uint32_t total = lower(state, sum.operands[0]);
    for (uint32_t i = 1; i < sum.count; i++)
        total = add_term(state, total, sum.operands[i]);
    return total;
}

static enum signs signs_of(sd_ctx *cx, sd_expr dividend, sd_expr divisor)
{
    if (!holds(cx, sd_compare(cx, divisor, SD_GE, ZERO)))
        return ANY_SIGNS;
    return holds(cx, sd_compare(cx, dividend, SD_GE, ZERO)) ? NOTHING_NEGATIVE : POSITIVE_DIVISOR;
}

static uint32_t lower_division(struct lowering *state, enum opcode opcode, const sd_expr *operands)
{
    uint32_t left = lower(state, operands[0]), right = lower(state, operands[1]);
    enum signs signs = signs_of(state->cx, operands[0], operands[1]);
    return operate(state, (struct instruction){opcode, left, right, .signs = signs});
}

static uint32_t lower_root(struct lowering *state, sd_expr e)
{
    struct spelling root = expr_spelling(state->cx, e);
    switch (root.kind) {
    case SD_INVALID:
    case SD_INTEGER:
    case SD_SYMBOL:
        break;
    case SD_ADD:
        return lower_sum(state, root);
    case SD_MUL:
        return lower_product(state, root.operands[0], root);
    case SD_FLOORDIV:
        return lower_division(state, OP_FLOORDIV, root.operands);
    case SD_MOD:
        return lower_division(state, OP_MOD, root.operands);
    case SD_MIN:
        return lower_rest(state, OP_MIN, lower(state, root.operands[0]), root, 1);
    case SD_MAX:
        return lower_rest(state, OP_MAX, lower(state, root.operands[0]), root, 1);
    }
    return append(state, (struct instruction){OP_LEAF, .leaf = e});
}

static uint32_t lower(struct lowering *state, sd_expr e)
{
    if (failed(state->cx))
        return 0;
    const uint64_t *known = map_find(&state->dims, e);
    if (known)
        return (uint32_t)*known;
    uint32_t index = lower_root(state, e);
    map_put(state->cx, &state->dims, e, index);
    return index;
}

struct listing lower_dim(sd_ctx *cx, sd_expr e, int bits)
{
    if (bits != 32 && bits != 64)
        record_error(cx, SD_ERR_ARGUMENT, "an integer in C has 32 or 64 bits, not %d", bits);
    if (!expr_usable(cx, e))
        return (struct listing){0};
    struct lowering state = {cx, machine_range(cx, bits)};
    state.listing.result = lower(&state, e);
    map_free(cx, &state.dims);
    map_free(cx, &state.operations);
    return state.listing;
}
