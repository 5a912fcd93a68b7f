/* ONNX's Reshape within a pass, where an entry may be unknown and giving up is allowed. */
#include "reshape/reshape.h"
#include "reshape/reshaper.h"

static bool is_opaque(sd_ctx *cx, sd_expr entry)
{
    return !entry || (expr_flags(cx, entry) & HAS_HIDDEN && known_range(cx, entry).low < -1);
}

/* What an entry gives whatever the others are, or poison. */
static sd_expr certain_dim(sd_ctx *cx, sd_expr entry, sd_expr input_dim, bool allowzero)
{
    if (!entry || entry == input_dim || known_range(cx, entry).low >= !allowzero)
        return entry;
    return entry == ZERO ? input_dim : SD_POISON;
}

bool reshape_onnx(sd_ctx *cx, sd_shape input, sd_shape spec, bool allowzero, sd_expr *out,
                  cond_list *needs)
{
    if (!shape_usable(cx, input))
        return false;
    if (spec.rank > SD_MAX_RANK)
        return fail(cx, SD_ERR_LIMIT, "a shape may have %d axes", SD_MAX_RANK);
    bool readable = true;
    for (int i = 0; i < spec.rank; i++)
        readable &= !is_opaque(cx, spec.dims[i]);
    struct reshaper reshaper = {
        cx, dialect_rules(allowzero ? SD_DIALECT_ONNX_ALLOWZERO : SD_DIALECT_ONNX), input, spec,
        needs};
    struct sizes sizes;
    readable = readable && read_all_cases(&reshaper, &sizes);
    recover(cx, SD_ERR_LIMIT);
    for (int i = 0; i < spec.rank && !failed(cx); i++)
        out[i] = readable ? sizes.dims[i]
                          : certain_dim(cx, spec.dims[i],
                                        i < input.rank ? input.dims[i] : SD_POISON, allowzero);
    return !failed(cx);
}
