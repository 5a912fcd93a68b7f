/* Putting formulas as a person would. */
#include "report/report.h"

enum { MAX_MODULUS = 1024 };

/* (h + 7)//8 == 4*((h + 31)//32) is better put as (h + 7)//8 % 4 == 0. */
static sd_cond as_divisibility(sd_ctx *cx, sd_cond cond)
{
    if (cond->relation != SD_EQ || !(cond->flags & HAS_DIV) || expr_is_constant(cx, cond->right))
        return cond;
    sd_expr difference = sd_sub(cx, cond->left, cond->right),
            atom = expr_deepest_atom(cx, difference);
    struct division split = poly_divide(cx, difference, atom);
    if (!expr_is_inline(split.quotient) || num_abs(expr_constant(cx, split.quotient)) < 2)
        return cond;
    sd_expr modulus = expr_num(cx, num_abs(expr_constant(cx, split.quotient)));
    sd_expr multiple =
        expr_leading(cx, split.remainder) < 0 ? expr_negate(cx, split.remainder) : split.remainder;
    sd_cond divisible = sd_compare(cx, sd_mod(cx, multiple, modulus), SD_EQ, ZERO);
    return holds(cx, sd_or(cx, cond, sd_not(cx, divisible))) ? divisible : cond;
}

static bool are_equivalent(sd_ctx *cx, sd_cond a, sd_cond b)
{
    return holds(cx, sd_or(cx, a, sd_not(cx, b))) && holds(cx, sd_or(cx, b, sd_not(cx, a)));
}

static sd_cond shorter(sd_ctx *cx, sd_cond best, sd_cond other)
{
    return other && strlen(show_cond(cx, other)) < strlen(show_cond(cx, best)) ? other : best;
}

/* The least common multiple of the divisors of the floors in `e`, or 0 if that is large. */
static num common_modulus(sd_ctx *cx, sd_expr e)
{
    num modulus = 1;
    struct poly poly = expr_poly(cx, e);
    FOR_TERMS (term, poly) {
        sd_expr divisor =
            expr_kind(cx, term->monomial) == NODE_DIV ? atom_operand(cx, term->monomial, 1) : ONE;
        modulus = expr_is_small_int(divisor) ? num_lcm(cx, modulus, expr_constant(cx, divisor)) : 0;
        if (modulus > MAX_MODULUS)
            return 0;
    }
    return modulus;
}

static bool holds_at(sd_ctx *cx, sd_cond cond, sd_expr symbol, num size)
{
    struct map point = {0};
    bool truth = false;
    if (map_put(cx, &point, symbol, (uint64_t)size))
        cond_evaluate(cx, cond, &point, &truth);
    map_free(cx, &point);
    return truth;
}

/* That the remainder of `x` is one of `count` in a row, which may wrap around. */
static sd_cond remainder_within(sd_ctx *cx, sd_expr x, num modulus, num first, num count)
{
    sd_expr remainder = sd_mod(cx, x, DIM(modulus));
    if (count == 1 || count == modulus - 1)
        return sd_compare(cx, remainder, count == 1 ? SD_EQ : SD_NE,
                          DIM(count == 1 ? first : (first + count) % modulus));
    if (first + count == modulus)
        return sd_compare(cx, remainder, SD_GE, DIM(first));
    return sd_compare(cx, sd_mod(cx, expr_offset(cx, x, (modulus - first) % modulus), DIM(modulus)),
                      SD_LT, DIM(count));
}

/* h//8 == (h + 4)//8 is h % 8 < 4. NULL if there is no such form. */
static sd_cond as_remainders(sd_ctx *cx, sd_cond cond)
{
    sd_expr difference = sd_sub(cx, cond->left, cond->right), x = SD_POISON;
    num modulus = cond->flags == HAS_DIV ? common_modulus(cx, difference) : 0;
    if (modulus < 2 || sd_symbols(cx, difference, &x, 1) != 1 || symbol_low(cx, x) > MAX_MODULUS)
        return NULL;
    num first = 0, count = 0, runs = 0, base = modulus * MAX_MODULUS;
    bool before = holds_at(cx, cond, x, base - 1);
    for (num remainder = 0; remainder < modulus; remainder++) {
        bool truth = holds_at(cx, cond, x, base + remainder);
        first = truth && !before ? remainder : first;
        runs += truth && !before;
        count += truth;
        before = truth;
    }
    sd_cond guess =
        runs == 1 && count < modulus ? remainder_within(cx, x, modulus, first, count) : NULL;
    return guess && are_equivalent(cx, cond, guess) ? guess : NULL;
}

/* With all but the constant on the left, where it may be spelled as a product. */
static sd_cond against_constant(sd_ctx *cx, sd_cond cond)
{
    sd_expr difference = sd_sub(cx, cond->left, cond->right);
    sd_expr constant = expr_num(cx, -expr_constant(cx, difference));
    if (expr_degree(cx, difference) < 2 || constant == ZERO)
        return NULL;
    return sd_compare(cx, sd_add(cx, difference, constant), cond->relation, constant);
}

sd_cond worded(sd_ctx *cx, sd_cond cond)
{
    if (failed(cx) || cond->flags & HAS_PARTIAL || cond->relation == SD_NOT)
        return cond;
    if (!cond_is_comparison(cond)) {
        sd_cond first = worded(cx, cond->first), second = worded(cx, cond->second);
        return (cond->relation == SD_AND ? sd_and : sd_or)(cx, first, second);
    }
    sd_cond best = shorter(cx, as_divisibility(cx, cond), against_constant(cx, cond));
    return shorter(cx, best, as_remainders(cx, cond));
}

/* ---- Names ---- */

static bool is_in_word(char c)
{
    return c == '_' || (c >= '0' && c <= '9') || (c >= 'A' && c <= 'Z') || (c >= 'a' && c <= 'z') ||
           (unsigned char)c > 127;
}

/* The word at the start of `text`, or all of name('...'), with the name in it; or one character. */
static struct slice next_token(const char *text, struct slice *name)
{
    static const char opening[] = "name('";
    const char *end = strncmp(text, opening, strlen(opening)) ? NULL : strstr(text, "')");
    if (end && end >= text + strlen(opening)) {
        *name = (struct slice){text + strlen(opening), (size_t)(end - text) - strlen(opening)};
        return (struct slice){text, (size_t)(end - text) + 2};
    }
    size_t size = 1;
    while (is_in_word(*text) && is_in_word(text[size]))
        size++;
    return *name = (struct slice){text, size};
}

const char *with_aliases(struct inference *inf, const char *text)
{
    if (!inf->alias_table.count)
        return text;
    buffer out = {0};
    while (*text) {
        struct slice name, token = next_token(text, &name);
        text += token.size;
        const struct input_dim *dim = *text == '[' ? NULL : find_input_dim(inf, name);
        token = dim && dim->alias ? slice_of(dim->alias) : token;
        buffer_append(inf->cx, &out, token.at, token.size);
    }
    return buffer_finish(inf->cx, &out);
}
