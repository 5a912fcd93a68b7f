/* Whether a lowered dim is safe on a machine: a claim for each instruction, in order, so that each
 * may rely on those before it. */
#include "codegen/lower.h"
#include "prove/facts.h"

#include <symdim/compiler.h>

static sd_expr value_of(sd_ctx *cx, struct instruction instruction, const sd_expr *values)
{
    static sd_expr (*const operators[])(sd_ctx *, sd_expr, sd_expr) = {
        [OP_ADD] = sd_add, [OP_SUBTRACT] = sd_sub,      [OP_MULTIPLY] = sd_mul,
        [OP_MOD] = sd_mod, [OP_MIN] = sd_min,           [OP_FLOORDIV] = sd_floordiv,
        [OP_MAX] = sd_max, [OP_TRUNCDIV] = sd_truncdiv, [OP_TRUNCMOD] = sd_truncmod};
    if (instruction.opcode == OP_LEAF || instruction.opcode >= OP_SELECT)
        return instruction.dim;
    if (instruction.opcode == OP_NEGATE)
        return expr_negate(cx, values[instruction.left]);
    return operators[instruction.opcode](cx, values[instruction.left], values[instruction.right]);
}

/* Given that its operands fit, only a sum, a difference or a product can be wider than they are.
 * The exception is the least integer over -1, for which C does not define the remainder either. */
static sd_cond is_safe(sd_ctx *cx, struct instruction instruction, const sd_expr *values,
                       struct range machine)
{
    sd_expr least = expr_num(cx, machine.low), most = expr_num(cx, machine.high);
    if (instruction.opcode >= OP_MIN)
        return &cond_true;
    if (instruction.opcode >= OP_FLOORDIV) {
        sd_expr a = values[instruction.left], b = values[instruction.right];
        sd_cond tame =
            sd_or(cx, sd_compare(cx, b, SD_NE, DIM(-1)), sd_compare(cx, a, SD_NE, least));
        return sd_and(cx, sd_compare(cx, b, SD_NE, ZERO), tame);
    }
    sd_expr value = value_of(cx, instruction, values);
    return sd_and(cx, sd_compare(cx, value, SD_GE, least), sd_compare(cx, value, SD_LE, most));
}

sd_verdict sd_fits(sd_ctx *cx, sd_expr e, int bits)
{
    struct listing listing = lower_dim(cx, e, bits);
    sd_expr *values = failed(cx) ? NULL : heap_zeroed(cx, listing.code.count * sizeof *values);
    sd_verdict verdict = values ? SD_PROVED : SD_UNKNOWN;
    for (size_t i = 0; i < listing.code.count && verdict == SD_PROVED; i++) {
        struct instruction instruction = listing.code.at[i];
        sd_cond safe = is_safe(cx, instruction, values, machine_range(cx, bits));
        verdict = sd_prove(cx, sd_or(cx, sd_not(cx, instruction.path), safe));
        if (verdict == SD_PROVED)
            values[i] = value_of(cx, instruction, values);
    }
    heap_free(cx, values);
    vec_free(cx, &listing.code);
    return failed(cx) ? SD_UNKNOWN : verdict;
}
