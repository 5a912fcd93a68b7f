/* Sizes as the options of trtexec, such as --minShapes=ids:1x1,mask:1x1. */
#include "planning.h"

#include <stdlib.h>
#include <string.h>

/* trtexec reads a name that holds a colon from between single quotes. */
static bool write_input(struct text *out, const struct plan *plan, sd_point point, size_t index)
{
    sd_ctx *cx = plan->cx;
    sd_shape shape = sd_tensor_shape(sd_model_tensor(plan->model, index));
    const char *name = sd_printable(cx, sd_model_tensor_name(plan->model, index));
    const char *quote = strchr(name, ':') ? "'" : "";
    text_add(out, "%s%s%s:", quote, name, quote);
    for (int axis = 0; axis < shape.rank; axis++) {
        sd_expr size = sd_sizes_evaluate(plan->sizes, point, shape.dims[axis]);
        if (!size)
            return false;
        text_add(out, "%s%s", axis ? "x" : "", or_unknown(sd_text(cx, size)));
    }
    return shape.rank != SD_NO_RANK && !strpbrk(name, ",'");
}

/* Frees `word`. */
static char *quoted_for_shell(sd_ctx *cx, char *word)
{
    static const char plain[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=.,:/@%";
    struct text text = {cx};
    if (!word[strspn(word, plain)])
        return word;
    text_add(&text, "'");
    for (const char *at = word; *at; at++) {
        if (*at == '\'')
            text_add(&text, "'\\''");
        else
            text_add(&text, "%c", *at);
    }
    text_add(&text, "'");
    free(word);
    return text.at;
}

char *trtexec_option(const struct plan *plan, sd_point point, bool for_shell)
{
    static const char *const names[] = {"--minShapes=", "--optShapes=", "--maxShapes="};
    struct text text = {plan->cx};
    if (sd_sizes_exist(plan->sizes) != SD_PROVED)
        return NULL;
    size_t written = 0;
    bool whole = true;
    for (size_t place = 0, i; whole && next_tensor(plan->model, SD_INPUT, &place, &i);) {
        if (sd_tensor_shape(sd_model_tensor(plan->model, i)).rank == 0)
            continue;
        text_add(&text, "%s", written++ ? "," : names[point]);
        whole = write_input(&text, plan, point, i);
    }
    if (whole && written && text.at)
        return for_shell ? quoted_for_shell(plan->cx, text.at) : text.at;
    free(text.at);
    return NULL;
}
