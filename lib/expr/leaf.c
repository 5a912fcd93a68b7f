/* Integers and symbols, as callers make and read them. */
#include "expr/expr.h"

__attribute__((noinline)) static sd_expr intern_int(sd_ctx *cx, int64_t value)
{
    return expr_num(cx, num_from_int(cx, value));
}

sd_expr sd_int(sd_ctx *cx, int64_t value)
{
    if (failed(cx))
        return SD_POISON;
    return fits_handle(value) ? DIM(value) : intern_int(cx, value);
}

bool sd_to_int(sd_ctx *cx, sd_expr e, int64_t *value)
{
    return expr_usable(cx, e) && expr_is_constant(cx, e) && num_to_int(expr_constant(cx, e), value);
}

sd_expr sd_symbol(sd_ctx *cx, const char *name)
{
    return expr_symbol(cx, slice_of(name ? name : ""), 1);
}

static sd_expr declare(sd_ctx *cx, const char *name, num low)
{
    sd_expr symbol = expr_symbol(cx, slice_of(name ? name : ""), low);
    if (!symbol || num_equal(symbol_low(cx, symbol), low))
        return symbol;
    if (sd_symbol_is_signed(cx, symbol))
        return fail(cx, SD_ERR_ARGUMENT, "%s is already declared to be any integer",
                    sd_printable(cx, name));
    return fail(cx, SD_ERR_ARGUMENT, "%s is already declared to be at least %lld",
                sd_printable(cx, name), (long long)sd_symbol_low(cx, symbol));
}

sd_expr sd_symbol_at_least(sd_ctx *cx, const char *name, int64_t low)
{
    return failed(cx) ? SD_POISON : declare(cx, name, num_from_int(cx, low));
}

sd_expr sd_symbol_signed(sd_ctx *cx, const char *name)
{
    return declare(cx, name, -NUM_INFINITY);
}

const char *sd_symbol_name(sd_ctx *cx, sd_expr e)
{
    return expr_usable(cx, e) && expr_kind(cx, e) == NODE_SYMBOL ? symbol_name(cx, e) : NULL;
}

bool sd_symbol_is_signed(sd_ctx *cx, sd_expr e)
{
    return sd_symbol_name(cx, e) && !num_is_finite(symbol_low(cx, e));
}

int64_t sd_symbol_low(sd_ctx *cx, sd_expr symbol)
{
    if (sd_symbol_is_signed(cx, symbol))
        return INT64_MIN;
    int64_t low = 0;
    if (!sd_symbol_name(cx, symbol) || !num_to_int(symbol_low(cx, symbol), &low))
        record_error(cx, SD_ERR_ARGUMENT, "only a symbol has a declared lower bound");
    return low;
}

size_t sd_ctx_symbols(sd_ctx *cx, sd_expr *symbols, size_t capacity)
{
    if (failed(cx))
        return 0;
    for (size_t i = 0; i < cx->named.count && i < capacity; i++)
        symbols[i] = cx->named.at[i];
    return cx->named.count;
}
