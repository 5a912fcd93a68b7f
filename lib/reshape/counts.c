/* The rule that all reshapes obey: the number of elements stays the same. */
#include "reshape/reshaper.h"

#include <stdarg.h>
#include <stdio.h>

bool refuse(struct reshaper *reshaper, const char *reason, ...)
{
    sd_ctx *cx = reshaper->cx;
    char words[MESSAGE_SIZE];
    va_list arguments;
    va_start(arguments, reason);
    vsnprintf(words, sizeof words, reason, arguments);
    va_end(arguments);
    return fail(cx, SD_ERR_IMPOSSIBLE, "cannot reshape %s by %s:\n%s",
                show_shape(cx, reshaper->input), show_shape(cx, reshaper->spec), words);
}

/* The two counts, without the dims that they share. */
struct ratio {
    sd_expr whole, parts;
    uint64_t shared; /* axes of the whole, as bits */
};

static struct ratio cancel(sd_ctx *cx, sd_shape whole, const struct sizes *parts)
{
    struct ratio ratio = {ONE, ONE, 0};
    for (int i = 0; i < parts->rank; i++) {
        sd_expr part = parts->dims[i];
        if (i == parts->inferred || part == ONE)
            continue;
        int axis = 0;
        while (axis < whole.rank && (whole.dims[axis] != part || ratio.shared >> axis & 1))
            axis++;
        if (axis < whole.rank)
            ratio.shared |= (uint64_t)1 << axis;
        else
            ratio.parts = ratio.parts == ONE ? part : sd_mul(cx, ratio.parts, part);
    }
    for (int axis = 0; axis < whole.rank; axis++)
        if (!(ratio.shared >> axis & 1))
            ratio.whole =
                ratio.whole == ONE ? whole.dims[axis] : sd_mul(cx, ratio.whole, whole.dims[axis]);
    return ratio;
}

static const char *show_count(sd_ctx *cx, sd_shape shape)
{
    return show(cx, sd_product(cx, shape));
}

/* A d >= 0 for which two parts are d//k and k, with k > 0, or poison. */
static sd_expr tiled_dim(sd_ctx *cx, sd_shape whole, sd_expr tiles, sd_expr k)
{
    if (!(expr_flags(cx, tiles) & HAS_DIV) || !known_positive(cx, k))
        return SD_POISON;
    for (int axis = 0; axis < whole.rank; axis++)
        if (sd_floordiv(cx, whole.dims[axis], k) == tiles)
            return whole.dims[axis];
    bool plain = expr_kind(cx, tiles) == NODE_DIV && atom_operand(cx, tiles, 1) == k &&
                 known_range(cx, atom_operand(cx, tiles, 0)).low >= 0;
    return plain ? atom_operand(cx, tiles, 0) : SD_POISON;
}

/* For [h, w] to [h//2, 2, w//2, 2]: no pair of parts holds more than its dim, so the counts of a
 * whole that is not empty agree only if each pair is exact. NULL if the parts are not like that. */
static sd_cond each_tiling_exact(sd_ctx *cx, sd_shape whole, struct sizes parts)
{
    sd_cond exact = &cond_true;
    for (sd_expr *pair = parts.dims; pair + 1 < parts.dims + parts.rank; pair++) {
        sd_expr dim = tiled_dim(cx, whole, pair[0], pair[1]);
        dim = dim ? dim : tiled_dim(cx, whole, pair[1], pair[0]);
        if (dim) {
            exact = sd_and(cx, exact, sd_compare(cx, sd_mul(cx, pair[0], pair[1]), SD_EQ, dim));
            *pair++ = dim;
            *pair = ONE;
        }
    }
    struct ratio ratio = cancel(cx, whole, &parts);
    return ratio.whole == ratio.parts ? exact : NULL;
}

static bool match_exactly(struct reshaper *reshaper, sd_shape whole, const struct sizes *parts,
                          const char *what)
{
    sd_ctx *cx = reshaper->cx;
    struct ratio ratio = cancel(cx, whole, parts);
    if (ratio.whole == ratio.parts)
        return !failed(cx);
    sd_cond tiled = each_tiling_exact(cx, whole, *parts);
    sd_cond equal = tiled ? tiled : sd_compare(cx, ratio.whole, SD_EQ, ratio.parts);
    /* A dim that was left out of the comparison makes both counts 0 if it is 0. */
    for (int axis = 0; axis < whole.rank; axis++)
        if ((tiled || ratio.shared >> axis & 1) && !known_positive(cx, whole.dims[axis]))
            equal = sd_or(cx, equal, sd_compare(cx, whole.dims[axis], SD_EQ, ZERO));
    return require(cx, equal, reshaper->needs) ||
           refuse(reshaper, "%s has %s elements, but the new sizes hold %s", what,
                  show_count(cx, whole), show_count(cx, sizes_shape(parts)));
}

sd_expr inferred_size(sd_ctx *cx, sd_shape whole, const struct sizes *parts)
{
    struct ratio ratio = cancel(cx, whole, parts);
    return sd_floordiv(cx, ratio.whole, sd_max(cx, ratio.parts, ONE));
}

static bool infer(struct reshaper *reshaper, sd_shape whole, struct sizes *parts, const char *what)
{
    sd_ctx *cx = reshaper->cx;
    parts->dims[parts->inferred] = ONE;
    for (int i = 0; i < parts->rank; i++)
        if (!(parts->may_be_0 >> i & 1) && !known_positive(cx, parts->dims[i]) &&
            !require(cx, sd_compare(cx, parts->dims[i], SD_GE, ONE), reshaper->needs))
            return refuse(reshaper, "-1 cannot be solved beside a size of 0");
    struct ratio ratio = cancel(cx, whole, parts);
    sd_expr quotient = ratio.whole;
    if (ratio.parts != ONE) {
        quotient = expr_divide_nonzero(cx, ratio.whole, ratio.parts);
        sd_expr covered = sd_mul(cx, quotient, ratio.parts);
        if (covered != ratio.whole &&
            !require(cx, sd_compare(cx, covered, SD_EQ, ratio.whole), reshaper->needs))
            return refuse(reshaper, "%s has %s elements, which the other sizes (%s) do not divide",
                          what, show_count(cx, whole), show_count(cx, sizes_shape(parts)));
    }
    quotient = simplify(cx, quotient);
    /* A joined result evaluates this dim in the other cases too, where the divisor may be 0. */
    if (reshaper->open_cases && expr_flags(cx, quotient) & HAS_PARTIAL)
        quotient = inferred_size(cx, whole, parts);
    parts->dims[parts->inferred] = quotient;
    return !failed(cx);
}

bool match_counts(struct reshaper *reshaper, sd_shape whole, struct sizes *parts, const char *what)
{
    return parts->inferred == NO_AXIS ? match_exactly(reshaper, whole, parts, what)
                                      : infer(reshaper, whole, parts, what);
}
