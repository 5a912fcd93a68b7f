/* Operators that work element by element, and what they do to tracked elements. */
#include "rule/pointwise.h"

#include <math.h>

static element negative(sd_node *n, element x)
{
    return on_reals(n) ? real_negate(n->cx, x) : fit(n, expr_negate(n->cx, x));
}

static element sum(sd_node *n, element x, element y)
{
    return on_reals(n) ? real_add(n->cx, x, y, input_type(n, 0)) : fit(n, sd_add(n->cx, x, y));
}

static element difference(sd_node *n, element x, element y)
{
    return on_reals(n) ? sum(n, x, real_negate(n->cx, y)) : fit(n, sd_sub(n->cx, x, y));
}

/* `x` times a flag, which is 0 or else 1 or -1. Poison if `flag` is none. */
static sd_expr times_flag(sd_node *n, sd_expr x, sd_expr flag)
{
    sd_ctx *cx = n->cx;
    if (expr_is_constant(cx, x) || expr_is_constant(cx, flag))
        return SD_POISON;
    struct range range = known_range(cx, flag);
    if (range.low >= 0 && range.high <= 1)
        return either(cx, flag, x, ZERO);
    sd_expr chosen =
        range.low >= -1 && range.high <= 0 ? either(cx, expr_negate(cx, flag), x, ZERO) : SD_POISON;
    return chosen ? negative(n, chosen) : SD_POISON;
}

static element product(sd_node *n, element x, element y)
{
    sd_ctx *cx = n->cx;
    if (on_reals(n))
        return real_multiply(cx, x, y, input_type(n, 0));
    sd_expr chosen = times_flag(n, x, y);
    chosen = chosen ? chosen : times_flag(n, y, x);
    if (chosen)
        return chosen;
    bool too_high = expr_degree(cx, x) + expr_degree(cx, y) > MAX_DEGREE / 4;
    return too_high ? 0 : fit(n, sd_mul(cx, x, y));
}

/* 1 or -1, the sign of an integer divisor, which no successful run has at 0; 0 if unknown. */
static num divisor_sign(sd_node *n, sd_expr y)
{
    num sign = y == ZERO ? 0 : known(n, y, SD_GE, ZERO) ? 1 : known(n, y, SD_LE, ZERO) ? -1 : 0;
    if (sign)
        need(n, y, SD_NE, ZERO);
    return sign;
}

static element quotient(sd_node *n, element x, element y)
{
    sd_ctx *cx = n->cx;
    if (on_reals(n))
        return real_divide(cx, x, y, input_type(n, 0));
    num sign = divisor_sign(n, y);
    if (sign > 0 && known(n, x, SD_GE, ZERO))
        return expr_divide_nonzero(cx, x, y);
    return sign ? fit(n, truncated_quotient(cx, expr_scale(cx, sign, x), expr_scale(cx, sign, y)))
                : 0;
}

static element modulus(sd_node *n, element x, element y)
{
    sd_ctx *cx = n->cx;
    bool fmod = attr_int(n, "fmod", 0);
    if (on_reals(n))
        return 0;
    /* onnxruntime computes fmod in double, where a divisor of 0 is no failure. */
    if (fmod && ((!expr_is_inline(x) && expr_is_constant(cx, x)) || !known(n, y, SD_NE, ZERO)))
        return 0;
    if (!divisor_sign(n, y))
        return 0;
    sd_expr whole = fmod ? quotient(n, x, y) : expr_divide_nonzero(cx, x, y);
    return whole ? sd_sub(cx, x, sd_mul(cx, y, whole)) : 0;
}

static element maximum(sd_node *n, element x, element y)
{
    return on_reals(n) ? real_max(n->cx, x, y) : larger(n, x, y);
}

static element minimum(sd_node *n, element x, element y)
{
    if (on_reals(n))
        return real_min(n->cx, x, y);
    if (input_type(n, 0) == SD_INT64 &&
        (x == sd_int(n->cx, INT64_MAX) || y == sd_int(n->cx, INT64_MAX)))
        return x == sd_int(n->cx, INT64_MAX) ? y : x;
    return smaller(n, x, y);
}

static element magnitude(sd_node *n, element x)
{
    element negated = negative(n, x);
    return negated ? maximum(n, x, negated) : 0;
}

static element compared(sd_node *n, element x, sd_relation relation, element y)
{
    if (!on_reals(n))
        return indicator(n, x, relation, y);
    sd_expr gap = real_compare(n, x, y);
    return gap ? indicator(n, gap, relation, ZERO) : 0;
}

static element sign_of(sd_node *n, element x)
{
    return on_reals(n) ? 0
                       : sd_sub(n->cx, compared(n, x, SD_GT, ZERO), compared(n, x, SD_LT, ZERO));
}

static element rectified(sd_node *n, element x)
{
    return maximum(n, x, on_reals(n) ? real_constant(n->cx, 0, SD_FLOAT64) : ZERO);
}

static element floored(sd_node *n, element x)
{
    return on_reals(n) ? real_round(n->cx, x, DOWN) : x;
}

static element ceiled(sd_node *n, element x)
{
    return on_reals(n) ? real_round(n->cx, x, UP) : x;
}

static element root(sd_node *n, element x)
{
    return on_reals(n) ? real_root(n->cx, x, input_type(n, 0)) : 0;
}

static element logarithm(sd_node *n, element x)
{
    return on_reals(n) ? real_function(n->cx, x, log, input_type(n, 0)) : 0;
}

static element exponential(sd_node *n, element x)
{
    return on_reals(n) ? real_function(n->cx, x, exp, input_type(n, 0)) : 0;
}

/* Several at once may be approximated. */
static element reciprocal(sd_node *n, element x)
{
    sd_dtype dtype = input_type(n, 0);
    if (!on_reals(n))
        return 0;
    return input(n, 0)->elements.count == 1
               ? real_divide(n->cx, real_constant(n->cx, 1, dtype), x, dtype)
               : real_power(n->cx, x, -1, dtype);
}

static element nearest(sd_node *n, element x)
{
    return on_reals(n) ? real_round(n->cx, x, TO_EVEN) : 0;
}

static element negation(sd_node *n, element x)
{
    return on_reals(n) ? 0 : sd_sub(n->cx, ONE, x);
}

#define COMPARISON(name, relation)                        \
    static element name(sd_node *n, element x, element y) \
    {                                                     \
        return compared(n, x, relation, y);               \
    }                                                     \
    static void name##_rule(sd_node *n)                   \
    {                                                     \
        map_binary(n, name, false);                       \
        compare_extremes(n, relation);                    \
    }

UNARY(negative)
UNARY(magnitude)
UNARY(sign_of)
UNARY(rectified)
UNARY(floored)
UNARY(ceiled)
UNARY(root)
UNARY(reciprocal)
UNARY(nearest)
UNARY(logarithm)
UNARY(exponential)
BINARY(quotient, false)
BINARY(modulus, false)
COMPARISON(equal, SD_EQ)
COMPARISON(unequal, SD_NE)
COMPARISON(less, SD_LT)
COMPARISON(at_most, SD_LE)
COMPARISON(greater, SD_GT)
COMPARISON(at_least, SD_GE)

static void sum_rule(sd_node *n)
{
    map_binary(n, sum, !on_reals(n)); /* the order of a longer float sum is the runtime's */
    map_extremes(n, sum, true);
    shift_progression(n, 1);
}

static void product_rule(sd_node *n)
{
    map_binary(n, product, false);
    absorb(n, ZERO);
    sd_expr least[2], most[2];
    if (!paired_extremes(n, least, most))
        return;
    bool rises[2]; /* with the other operand */
    for (int side = 0; side < 2; side++)
        rises[side] = quick_compare(n->cx, least[side], SD_GE, ZERO) == ALWAYS;
    if ((rises[0] || least[1] == most[1]) && (rises[1] || least[0] == most[0]) &&
        (rises[0] || rises[1]))
        map_extremes(n, product, true);
}

static void maximum_rule(sd_node *n)
{
    map_binary(n, maximum, true);
    if (input_type(n, 0) == SD_BOOL)
        absorb(n, ONE);
    map_extremes(n, maximum, true);
}

static void minimum_rule(sd_node *n)
{
    map_binary(n, minimum, true);
    if (input_type(n, 0) == SD_BOOL)
        absorb(n, ZERO);
    map_extremes(n, minimum, true);
}

static void negation_rule(sd_node *n)
{
    map_unary(n, negation);
    const struct elements *x = &input(n, 0)->elements;
    if (x->least)
        output_extremes(n, negation(n, x->most), negation(n, x->least));
}

static void difference_rule(sd_node *n)
{
    map_binary(n, difference, false);
    map_extremes(n, difference, false);
    shift_progression(n, -1);
}

/* Runtimes compute most powers in floating point, which is sure only where the result is small. */
static element raised(sd_node *n, element x, double exponent)
{
    sd_ctx *cx = n->cx;
    sd_dtype dtype = input_type(n, 0);
    if (exponent == 1 || exponent == 2)
        return exponent == 1 ? x : product(n, x, x);
    if (on_reals(n) && exponent == 0.5)
        return root(n, x);
    double base = (double)expr_constant(cx, on_reals(n) ? ZERO : x);
    bool constant = on_reals(n) ? real_is_constant(cx, x, &base) : expr_is_inline(x);
    double result = pow(base, exponent);
    bool whole_power = base == trunc(base) && exponent == trunc(exponent) && exponent >= 0;
    if (constant && fabs(result) <= 0x1p24 &&
        (whole_power || (exponent == 0.5 && result == trunc(result) && result * result == base)))
        return on_reals(n) ? real_constant(cx, result, dtype) : fit(n, sd_int(cx, (int64_t)result));
    return on_reals(n) ? real_power(cx, x, exponent, dtype) : 0;
}

static void power_rule(sd_node *n)
{
    sd_ctx *cx = n->cx;
    broadcast_operands(n);
    sd_tensor exponents = input(n, 1);
    sd_expr whole = exponents->elements.count == 1 ? sd_tensor_value(cx, exponents, 0) : SD_POISON;
    double exponent = (double)expr_constant(cx, whole);
    bool constant = expr_is_small_int(whole) || (exponents->elements.count == 1 &&
                                                 sd_tensor_float(cx, exponents, 0, &exponent));
    const element *x = n->opset >= 7 && constant ? broadcast_values(n, input(n, 0)) : NULL;
    int count = 0;
    element *out = x ? output_values(n, 0, &count) : NULL;
    for (int i = 0; i < count; i++)
        out[i] = x[i] ? raised(n, x[i], exponent) : 0;
}

static void clip_rule(sd_node *n)
{
    like_input(n);
    int count = 0;
    const element *x = n->opset >= 11 ? input(n, 0)->elements.values : NULL;
    element *out = x ? output_values(n, 0, &count) : NULL;
    for (int i = 0; i < count; i++) {
        out[i] = x[i];
        for (int side = 1; side <= 2; side++) {
            if (!has_input(n, side))
                continue;
            sd_tensor bound = n->inputs[side];
            bool tracked = out[i] && bound->elements.count == 1 && bound->dtype == input_type(n, 0);
            out[i] =
                tracked ? (side == 1 ? maximum : minimum)(n, out[i], bound->elements.values[0]) : 0;
        }
    }
}

static void where_rule(sd_node *n)
{
    broadcast_inputs(n);
    bool well_typed = input_type(n, 0) == SD_BOOL && input_type(n, 1) == input_type(n, 2);
    const element *test = well_typed ? broadcast_values(n, input(n, 0)) : NULL;
    const element *yes = broadcast_values(n, input(n, 1)), *no = broadcast_values(n, input(n, 2));
    int count = 0;
    element *out = test ? output_values(n, 0, &count) : NULL;
    for (int i = 0; i < count; i++) {
        element a = yes ? yes[i] : 0, b = no ? no[i] : 0;
        bool decided = test[i] == ONE || test[i] == ZERO;
        if (decided || (test[i] && a && b && dtype_is_integer(input_type(n, 1))))
            out[i] = choose(n->cx, test[i], a, b);
    }
    sd_expr least, most;
    if (well_typed && extremes_of(n, input(n, 0), &least, &most) && least == most &&
        expr_is_constant(n->cx, least))
        output_same_extremes(n, input(n, least == ONE ? 1 : 2));
}

/* Before opset 7 the slope is one number, or one for each channel. */
static void prelu_rule(sd_node *n)
{
    (n->opset < 7 ? like_input : broadcast_inputs)(n);
}

/* The mask was of the input's type before opset 10. */
static void dropout_rule(sd_node *n)
{
    if (n->opset < 10)
        output_type(n, 1, input_type(n, 0));
    all_like_input(n);
}

static void identity_rule(sd_node *n)
{
    output_tensor(n, 0, input(n, 0));
}

static const struct rule_row rows[] = {
    {"Add", .infer = sum_rule, .types = {LIKE(0)}, .alike = ALL_INPUTS},
    {"Sub", .infer = difference_rule, .types = {LIKE(0)}, .alike = ALL_INPUTS},
    {"Mul", .infer = product_rule, .types = {LIKE(0)}, .alike = ALL_INPUTS},
    {"Div", .infer = quotient_rule, .types = {LIKE(0)}, .alike = ALL_INPUTS},
    {"Mod", .infer = modulus_rule, .types = {LIKE(0)}, .alike = ALL_INPUTS, .since = 10},
    {"Pow", .infer = power_rule, .types = {LIKE(0)}},
    {"Sum", .infer = sum_rule, .types = {LIKE(0)}, .alike = ALL_INPUTS},
    {"Max", .infer = maximum_rule, .types = {LIKE(0)}, .alike = ALL_INPUTS},
    {"Min", .infer = minimum_rule, .types = {LIKE(0)}, .alike = ALL_INPUTS},
    {"Mean", .infer = broadcast_inputs, .types = {LIKE(0)}, .alike = ALL_INPUTS},
    {"PRelu", .infer = prelu_rule, .types = {LIKE(0)}, .alike = ALL_INPUTS},
    {"Equal", .infer = equal_rule, .types = {SD_BOOL}, .alike = ALL_INPUTS},
    {"Less", .infer = less_rule, .types = {SD_BOOL}, .alike = ALL_INPUTS},
    {"LessOrEqual", .infer = at_most_rule, .types = {SD_BOOL}, .alike = ALL_INPUTS, .since = 12},
    {"Greater", .infer = greater_rule, .types = {SD_BOOL}, .alike = ALL_INPUTS},
    {"GreaterOrEqual", .infer = at_least_rule, .types = {SD_BOOL}, .alike = ALL_INPUTS,
     .since = 12},
    {"And", .infer = minimum_rule, .types = {LIKE(0)}, .alike = ALL_INPUTS},
    {"Or", .infer = maximum_rule, .types = {LIKE(0)}, .alike = ALL_INPUTS},
    {"Xor", .infer = unequal_rule, .types = {SD_BOOL}, .alike = ALL_INPUTS},
    {"Not", .infer = negation_rule, .types = {LIKE(0)}},
    {"Where", .infer = where_rule, .types = {LIKE(1)}, .alike = INPUT(1) | INPUT(2), .since = 9},
    {"Neg", .infer = negative_rule, .types = {LIKE(0)}},
    {"Abs", .infer = magnitude_rule, .types = {LIKE(0)}},
    {"Sign", .infer = sign_of_rule, .types = {LIKE(0)}, .since = 9},
    {"Relu", .infer = rectified_rule, .types = {LIKE(0)}},
    {"Floor", .infer = floored_rule, .types = {LIKE(0)}},
    {"Ceil", .infer = ceiled_rule, .types = {LIKE(0)}},
    {"Sqrt", .infer = root_rule, .types = {LIKE(0)}},
    {"Reciprocal", .infer = reciprocal_rule, .types = {LIKE(0)}},
    {"Round", .infer = nearest_rule, .types = {LIKE(0)}, .since = 11},
    {"Clip", .infer = clip_rule, .types = {LIKE(0)}, .alike = ALL_INPUTS},
    {"Dropout", .infer = dropout_rule, .types = {LIKE(0), SD_BOOL}, .random = true},
    {"Identity", .infer = identity_rule, .types = {LIKE(0)}},
    {"MemcpyFromHost", .infer = identity_rule, .types = {LIKE(0)}},
    {"MemcpyToHost", .infer = identity_rule, .types = {LIKE(0)}},
    {"IsInf", .infer = like_input, .types = {SD_BOOL}, .since = 10},
    {"IsNaN", .infer = like_input, .types = {SD_BOOL}, .since = 9},
    {"Acos", .infer = like_input, .types = {LIKE(0)}, .since = 7},
    {"Acosh", .infer = like_input, .types = {LIKE(0)}, .since = 9},
    {"Asin", .infer = like_input, .types = {LIKE(0)}, .since = 7},
    {"Asinh", .infer = like_input, .types = {LIKE(0)}, .since = 9},
    {"Atan", .infer = like_input, .types = {LIKE(0)}, .since = 7},
    {"Atanh", .infer = like_input, .types = {LIKE(0)}, .since = 9},
    {"Celu", .infer = like_input, .types = {LIKE(0)}, .since = 12},
    {"Cos", .infer = like_input, .types = {LIKE(0)}, .since = 7},
    {"Cosh", .infer = like_input, .types = {LIKE(0)}, .since = 9},
    {"Elu", .infer = like_input, .types = {LIKE(0)}},
    {"Erf", .infer = like_input, .types = {LIKE(0)}, .since = 9},
    {"Exp", .infer = exponential_rule, .types = {LIKE(0)}},
    {"Gelu", .infer = like_input, .types = {LIKE(0)}, .since = 20},
    {"HardSigmoid", .infer = like_input, .types = {LIKE(0)}},
    {"HardSwish", .infer = like_input, .types = {LIKE(0)}, .since = 14},
    {"Hardmax", .infer = like_input, .types = {LIKE(0)}},
    {"LeakyRelu", .infer = like_input, .types = {LIKE(0)}},
    {"Log", .infer = logarithm_rule, .types = {LIKE(0)}},
    {"LogSoftmax", .infer = like_input, .types = {LIKE(0)}},
    {"Mish", .infer = like_input, .types = {LIKE(0)}, .since = 18},
    {"Selu", .infer = like_input, .types = {LIKE(0)}},
    {"Shrink", .infer = like_input, .types = {LIKE(0)}, .since = 9},
    {"Sigmoid", .infer = like_input, .types = {LIKE(0)}},
    {"Sin", .infer = like_input, .types = {LIKE(0)}, .since = 7},
    {"Sinh", .infer = like_input, .types = {LIKE(0)}, .since = 9},
    {"Softmax", .infer = like_input, .types = {LIKE(0)}},
    {"Softplus", .infer = like_input, .types = {LIKE(0)}},
    {"Softsign", .infer = like_input, .types = {LIKE(0)}},
    {"Swish", .infer = like_input, .types = {LIKE(0)}, .since = 24},
    {"Tan", .infer = like_input, .types = {LIKE(0)}, .since = 7},
    {"Tanh", .infer = like_input, .types = {LIKE(0)}},
    {"ThresholdedRelu", .infer = like_input, .types = {LIKE(0)}},
    {"Trilu", .infer = like_input, .types = {LIKE(0)}, .since = 14},
    /* Only onnxruntime has these. */
    {"Affine", .infer = like_input, .types = {LIKE(0)}},
    {"ParametricSoftplus", .infer = like_input, .types = {LIKE(0)}},
    {"Scale", .infer = like_input, .types = {LIKE(0)}},
    {"ScaledTanh", .infer = like_input, .types = {LIKE(0)}},
    {"SampleOp", MICROSOFT, .infer = like_input, .types = {LIKE(0)}},
    {"Trilu", MICROSOFT, .infer = like_input, .types = {LIKE(0)}},
};

const struct family elementwise_family = {"Elementwise", rows, COUNT_OF(rows)};
