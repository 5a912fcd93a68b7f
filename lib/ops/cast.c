/* Conversions between element types. */
#include "rule/real.h"
#include "rule/values.h"

static bool holds_all_of(sd_dtype to, sd_dtype from)
{
    int narrow = dtype_bits(from), wide = dtype_bits(to);
    return from == to || (narrow && wide < 0 && -wide > (narrow < 0 ? -narrow : narrow));
}

/* A constant keeps its low bits. */
static sd_expr wrapped(sd_ctx *cx, sd_expr constant, sd_dtype to)
{
    struct range type = dtype_range(cx, to);
    sd_expr span = expr_offset(cx, expr_num(cx, num_sub(cx, type.high, type.low)), 1);
    return expr_offset(cx, sd_mod(cx, expr_offset(cx, constant, -type.low), span), type.low);
}

static sd_expr integer_cast(sd_node *n, sd_expr e, sd_dtype from, sd_dtype to)
{
    if (!e || holds_all_of(to, from))
        return e;
    if (to == SD_BOOL)
        return indicator(n, e, SD_NE, ZERO);
    return expr_is_constant(n->cx, e) && dtype_is_integer(from) ? wrapped(n->cx, e, to)
                                                                : fitted(n, e, to);
}

static element cast_element(sd_node *n, element x, sd_dtype from, sd_dtype to)
{
    sd_ctx *cx = n->cx;
    if (!x || from == to)
        return x;
    if (dtype_is_integer(from))
        return dtype_is_real(to) ? real_from_dim(cx, x, to) : integer_cast(n, x, from, to);
    if (dtype_is_real(to))
        return real_cast(cx, x, to);
    sd_expr e = to == SD_BOOL ? real_compare(n, x, real_constant(cx, 0, SD_FLOAT64))
                              : real_to_dim(n, x, TOWARD_ZERO);
    return integer_cast(n, e, from, to);
}

static void cast_to(sd_node *n, sd_dtype to)
{
    sd_tensor x = input(n, 0);
    bool on_floats = dtype_is_real(x->dtype) || dtype_is_real(to);
    n->cause = first_cause(input_cause(n, 0), on_floats ? CAUSE_FLOATS : CAUSE_UNTRACKED);
    output_type(n, 0, to);
    like_input(n);
    int count = 0;
    element *out = x->elements.values ? output_values(n, 0, &count) : NULL;
    for (int i = 0; i < count; i++)
        out[i] = cast_element(n, x->elements.values[i], x->dtype, to);

    if (x->elements.least && holds_all_of(to, x->dtype))
        output_same_extremes(n, x);
    if (to == x->dtype || (dtype_is_integer(x->dtype) && (to == SD_INT64 || dtype_is_real(to))))
        output_progression(n, x->elements.first, x->elements.step);
}

static void cast_rule(sd_node *n)
{
    cast_to(n, attr_dtype(n, "to", SD_NO_DTYPE));
}

static void cast_like_rule(sd_node *n)
{
    cast_to(n, input_type(n, 1));
}

static void bit_cast_rule(sd_node *n)
{
    output_type(n, 0, attr_dtype(n, "to", SD_NO_DTYPE));
    like_input(n);
}

static const struct rule_row rows[] = {
    {"Cast", .infer = cast_rule},
    {"CastLike", .infer = cast_like_rule, .types = {LIKE(1)}, .since = 15},
    {"BitCast", .infer = bit_cast_rule, .since = 26},
};

const struct family cast_family = {"Casts", rows, COUNT_OF(rows)};
