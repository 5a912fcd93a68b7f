/* Copies dims and conditions to another context, by building their spelled trees again. */
#include "expr/spell.h"
#include "expr/syntax.h"

#include <symdim/compiler.h>

struct copier {
    sd_ctx *cx, *from;
    struct map images;
};

static bool is_copyable(sd_ctx *cx, sd_ctx *from, sd_expr symbol)
{
    struct slice name = slice_of(symbol_name(from, symbol));
    if (expr_flags(from, symbol) & HAS_HIDDEN)
        return fail(cx, SD_ERR_ARGUMENT, "the unknown %s has no name; put a symbol for it first",
                    name.at);
    sd_expr namesake = expr_find_symbol(cx, name);
    return !namesake || num_equal(symbol_low(cx, namesake), symbol_low(from, symbol)) ||
           fail(cx, SD_ERR_ARGUMENT, "%s is already declared with another lower bound",
                printable(cx, name));
}

/* Checks all the symbols before any is declared, and frees the list. */
static void check_symbols(struct copier *copier, expr_list symbols)
{
    for (size_t i = 0; i < symbols.count && !failed(copier->cx); i++)
        is_copyable(copier->cx, copier->from, symbols.at[i]);
    vec_free(copier->from, &symbols);
}

/* A big number's limbs belong to its context. */
static num copy_number(sd_ctx *cx, num value)
{
    return num_is_finite(value) ? num_keep(cx, value) : value;
}

static sd_expr copy_dim(struct copier *copier, sd_expr e);
static sd_cond copy_cond(struct copier *copier, sd_cond cond);

static sd_expr copy_root(struct copier *copier, sd_expr e, struct spelling root)
{
    sd_ctx *cx = copier->cx, *from = copier->from;
    if (root.kind == SD_INTEGER)
        return expr_num(cx, copy_number(cx, expr_constant(from, e)));
    if (root.kind == SD_SYMBOL)
        return expr_symbol(cx, slice_of(symbol_name(from, e)),
                           copy_number(cx, symbol_low(from, e)));
    if (root.kind == SD_ADD) {
        struct sum sum = sum_start(cx);
        for (uint32_t i = 0; i < root.count; i++)
            sum_add(&sum, 1, copy_dim(copier, root.operands[i]));
        return sum_finish(&sum);
    }
    sd_expr result = copy_dim(copier, root.operands[0]);
    if (root.kind == SD_SELECT) {
        sd_cond cond = sd_select_cond(from, e);
        cond = cond ? copy_cond(copier, cond) : NULL;
        return sd_select(cx, cond, result, copy_dim(copier, root.operands[1]));
    }
    for (uint32_t i = 1; i < root.count; i++)
        result = expr_apply(cx, root.kind, result, copy_dim(copier, root.operands[i]));
    return result;
}

static sd_expr copy_dim(struct copier *copier, sd_expr e)
{
    sd_expr image = (sd_expr)map_get(&copier->images, e);
    if (image || failed(copier->cx))
        return image;
    struct spelling root = expr_spelling(copier->from, e);
    image = root.kind ? copy_root(copier, e, root) : SD_POISON;
    return image && map_put(copier->cx, &copier->images, e, image) ? image : SD_POISON;
}

static sd_cond copy_cond(struct copier *copier, sd_cond cond)
{
    sd_ctx *cx = copier->cx;
    if (cond_is_comparison(cond)) {
        sd_expr left = copy_dim(copier, cond->left), right = copy_dim(copier, cond->right);
        return cond_guarded(cx, left, cond->relation, right, copy_dim(copier, cond->guard));
    }
    sd_cond first = copy_cond(copier, cond->first);
    if (cond->relation == SD_NOT)
        return sd_not(cx, first);
    return (cond->relation == SD_AND ? sd_and : sd_or)(cx, first, copy_cond(copier, cond->second));
}

static bool can_start(sd_ctx *cx, const sd_ctx *from)
{
    return !failed(cx) &&
           (!failed(from) || fail(cx, SD_ERR_ARGUMENT, "the context to copy from has an error: %s",
                                  sd_message(from)));
}

/* An error in the source is the cause of any in the target, and takes its place. */
static bool finish(struct copier *copier)
{
    sd_ctx *cx = copier->cx, *from = copier->from;
    map_free(cx, &copier->images);
    if (from != cx && failed(from)) {
        sd_clear_error(cx);
        record_error(cx, sd_status(from), "%s", sd_message(from));
        sd_clear_error(from);
    }
    return !failed(cx);
}

sd_expr sd_copy(sd_ctx *cx, sd_ctx *from, sd_expr e)
{
    if (!can_start(cx, from))
        return SD_POISON;
    struct copier copier = {cx, from};
    if (expr_usable(from, e) && from != cx) {
        check_symbols(&copier, expr_symbols(from, e));
        e = copy_dim(&copier, e);
    }
    return finish(&copier) ? e : SD_POISON;
}

sd_cond sd_cond_copy(sd_ctx *cx, sd_ctx *from, sd_cond cond)
{
    if (!can_start(cx, from))
        return NULL;
    struct copier copier = {cx, from};
    if (cond_usable(from, cond) && from != cx) {
        check_symbols(&copier, cond_symbols(from, cond));
        cond = copy_cond(&copier, cond);
    }
    return finish(&copier) ? cond : NULL;
}
