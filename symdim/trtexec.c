/* Sizes as the options of trtexec, such as --minShapes=ids:1x1,mask:1x1. */
#include "planning.h"

#include <stdlib.h>
#include <string.h>

/* trtexec reads a name that holds a colon from between single quotes. */
static bool write_input(FILE *out, const struct plan *plan, sd_point point, size_t index)
{
    sd_ctx *cx = plan->cx;
    sd_shape shape = sd_tensor_shape(sd_model_tensor(plan->model, index));
    const char *name = sd_printable(cx, sd_model_tensor_name(plan->model, index));
    const char *quote = strchr(name, ':') ? "'" : "";
    fprintf(out, "%s%s%s:", quote, name, quote);
    for (int axis = 0; axis < shape.rank; axis++) {
        sd_expr size = sd_sizes_evaluate(plan->sizes, point, shape.dims[axis]);
        if (!size)
            return false;
        fprintf(out, "%s%s", axis ? "x" : "", or_unknown(sd_text(cx, size)));
    }
    return shape.rank != SD_NO_RANK && !strpbrk(name, ",'");
}

/* Frees `word`. */
static char *quoted_for_shell(char *word)
{
    static const char plain[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=.,:/@%";
    struct text text;
    if (!word[strspn(word, plain)] || text_open(&text) == stdout)
        return word;
    fputc('\'', text.out);
    for (const char *at = word; *at; at++) {
        if (*at == '\'')
            fputs("'\\''", text.out);
        else
            fputc(*at, text.out);
    }
    fputc('\'', text.out);
    fclose(text.out);
    free(word);
    return text.at;
}

char *trtexec_option(const struct plan *plan, sd_point point, bool for_shell)
{
    static const char *const names[] = {"--minShapes=", "--optShapes=", "--maxShapes="};
    struct text text;
    if (sd_sizes_exist(plan->sizes) != SD_PROVED || text_open(&text) == stdout)
        return NULL;
    size_t written = 0;
    bool whole = true;
    for (size_t place = 0, i; whole && next_tensor(plan->model, SD_INPUT, &place, &i);) {
        if (sd_tensor_shape(sd_model_tensor(plan->model, i)).rank == 0)
            continue;
        fputs(written++ ? "," : names[point], text.out);
        whole = write_input(text.out, plan, point, i);
    }
    fclose(text.out);
    if (whole && written && text.at)
        return for_shell ? quoted_for_shell(text.at) : text.at;
    free(text.at);
    return NULL;
}
