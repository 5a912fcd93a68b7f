#include "codegen/lower.h"

#include "expr/spell.h"
#include "prove/facts.h"

struct lowering {
    sd_ctx *cx;
    struct range machine;
    struct listing listing;
    struct map dims, operations; /* the instruction that gives each */
    sd_cond path;                /* where the next one runs */
};

static uint32_t append(struct lowering *state, struct instruction instruction)
{
    if (state->listing.code.count == MAX_INSTRUCTIONS)
        record_error(state->cx, SD_ERR_LIMIT, "a dim may take %d operations in C",
                     MAX_INSTRUCTIONS);
    instruction.path = instruction.opcode == OP_LEAF ? &cond_true : state->path;
    if (failed(state->cx) || !vec_push(state->cx, &state->listing.code, instruction))
        return 0;
    return (uint32_t)state->listing.code.count - 1;
}

/* The instruction that a map has for `key`, if its value can still be used; otherwise NULL. */
static const uint64_t *at_hand(const struct lowering *state, const struct map *map, uint64_t key)
{
    const uint64_t *known = map_find(map, key);
    bool made = known && *known < state->listing.code.count;
    return made && !state->listing.code.at[*known].closed ? known : NULL;
}

static uint32_t operate(struct lowering *state, struct instruction instruction)
{
    uint64_t key = (uint64_t)instruction.opcode << 48 | (uint64_t)instruction.test << 32 |
                   (uint64_t)instruction.left << 16 | instruction.right;
    const uint64_t *known = at_hand(state, &state->operations, key);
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

static bool is_never_negative(const struct lowering *state, sd_expr e)
{
    sd_ctx *cx = state->cx;
    return holds(cx, sd_or(cx, sd_not(cx, state->path), sd_compare(cx, e, SD_GE, ZERO)));
}

static enum signs signs_of(const struct lowering *state, sd_expr dividend, sd_expr divisor)
{
    if (!is_never_negative(state, divisor))
        return ANY_SIGNS;
    return is_never_negative(state, dividend) ? NOTHING_NEGATIVE : POSITIVE_DIVISOR;
}

static uint32_t lower_division(struct lowering *state, enum opcode opcode, const sd_expr *operands)
{
    uint32_t left = lower(state, operands[0]), right = lower(state, operands[1]);
    enum signs signs = signs_of(state, operands[0], operands[1]);
    return operate(state, (struct instruction){opcode, left, right, .signs = signs});
}

/* ---- Selects ---- */

/* A dim, or else a condition. */
struct arm {
    sd_expr dim;
    sd_cond cond;
};

static uint32_t lower_cond(struct lowering *state, sd_cond cond);

static bool is_ready(const struct lowering *state, sd_expr e)
{
    enum node_kind kind = expr_kind(state->cx, e);
    return kind == NODE_CONSTANT || kind == NODE_SYMBOL || at_hand(state, &state->dims, e);
}

/* Whether it takes no arithmetic, and so is safe even where Python would skip it. */
static bool is_cond_ready(const struct lowering *state, sd_cond cond)
{
    if (cond_is_comparison(cond))
        return is_ready(state, cond->left) && is_ready(state, cond->right);
    return is_cond_ready(state, cond->first) &&
           (!cond->second || is_cond_ready(state, cond->second));
}

static void lower_arm(struct lowering *state, uint32_t branch, sd_cond taken, struct arm arm,
                      enum opcode end)
{
    sd_cond outer = state->path;
    size_t start = state->listing.code.count;
    state->path = sd_and(state->cx, outer, taken);
    uint32_t value = arm.cond ? lower_cond(state, arm.cond) : lower(state, arm.dim);
    state->path = outer;
    for (size_t i = start; i < state->listing.code.count; i++)
        state->listing.code.at[i].closed = state->listing.code.at[i].opcode != OP_LEAF;
    append(state, (struct instruction){end, value, branch});
}

/* `test` is the instruction that gives `cond`, and `value` is the dim, if the arms are dims. */
static uint32_t lower_branch(struct lowering *state, sd_cond cond, uint32_t test,
                             const struct arm *arms, sd_expr value)
{
    uint32_t branch = append(state, (struct instruction){OP_IF, .test = test, .dim = value});
    lower_arm(state, branch, cond, arms[0], OP_ELSE);
    lower_arm(state, branch, sd_not(state->cx, cond), arms[1], OP_END);
    return branch;
}

static uint32_t lower_cond(struct lowering *state, sd_cond cond)
{
    if (failed(state->cx))
        return 0;
    struct instruction instruction = {OP_EQ + (cond->relation - SD_EQ)};
    if (cond_is_comparison(cond)) {
        instruction.left = lower(state, cond->left);
        instruction.right = lower(state, cond->right);
        return operate(state, instruction);
    }
    instruction.left = lower_cond(state, cond->first);
    if (cond->second && !is_cond_ready(state, cond->second)) {
        struct arm arms[] = {{ONE}, {ZERO}};
        arms[cond->relation == SD_OR].cond = cond->second;
        return lower_branch(state, cond->first, instruction.left, arms, SD_POISON);
    }
    instruction.right = cond->second ? lower_cond(state, cond->second) : 0;
    return operate(state, instruction);
}

static uint32_t lower_select(struct lowering *state, sd_expr e, const sd_expr *arms)
{
    sd_cond cond = sd_select_cond(state->cx, e);
    uint32_t test = lower_cond(state, cond);
    if (!is_ready(state, arms[0]) || !is_ready(state, arms[1]))
        return lower_branch(state, cond, test, (struct arm[]){{arms[0]}, {arms[1]}}, e);
    uint32_t then = lower(state, arms[0]), otherwise = lower(state, arms[1]);
    return operate(state, (struct instruction){OP_SELECT, then, otherwise, test, e});
}

/* Lowers the quotients and extrema that are computed on every path, so that arms find them. */
static void lower_outside_selects(struct lowering *state, sd_expr e, struct map *seen)
{
    sd_ctx *cx = state->cx;
    struct spelling root = expr_spelling(cx, e);
    if (!root.count || root.kind == SD_SELECT || map_find(seen, e) || !map_put(cx, seen, e, true))
        return;
    for (uint32_t i = 0; i < root.count; i++)
        lower_outside_selects(state, root.operands[i], seen);
    if (root.kind != SD_ADD && root.kind != SD_MUL && !(expr_flags(cx, e) & HAS_SELECT))
        lower(state, e);
}

/* ---- Any dim ---- */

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
    case SD_TRUNCDIV:
        return lower_rest(state, OP_TRUNCDIV, lower(state, root.operands[0]), root, 1);
    case SD_TRUNCMOD:
        return lower_rest(state, OP_TRUNCMOD, lower(state, root.operands[0]), root, 1);
    case SD_SELECT:
        return lower_select(state, e, root.operands);
    }
    return append(state, (struct instruction){OP_LEAF, .dim = e});
}

static uint32_t lower(struct lowering *state, sd_expr e)
{
    if (failed(state->cx))
        return 0;
    const uint64_t *known = at_hand(state, &state->dims, e);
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
    struct lowering state = {cx, machine_range(cx, bits), .path = &cond_true};
    struct map seen = {0};
    if (expr_flags(cx, e) & HAS_SELECT)
        lower_outside_selects(&state, e, &seen);
    map_free(cx, &seen);
    state.listing.result = lower(&state, e);
    map_free(cx, &state.dims);
    map_free(cx, &state.operations);
    return state.listing;
}
