/* The input is read as a dim, as a shape and as a condition. Whatever parses is printed, and that
 * text must parse to the same thing. */
#include <symdim/symdim.h>

#include <stdlib.h>
#include <string.h>

/* A power of a sum may print as a megabyte, and reading that back would be most of the time. */
enum { MAX_INPUT = 256, MAX_PRINTED = 1 << 14 };

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static bool is_short(const char *text)
{
    return text && strlen(text) <= MAX_PRINTED;
}

/* Only a limit may stop the round trip. */
static void expect(sd_ctx *cx, bool same)
{
    if (!same && sd_status(cx) != SD_ERR_LIMIT)
        abort();
}

static void check_dim(sd_ctx *cx, sd_expr e)
{
    const char *text = sd_text(cx, e);
    if (is_short(text))
        expect(cx, sd_parse(cx, text) == e);
    sd_clear_error(cx);
}

static void check_shape(sd_ctx *cx, sd_shape shape)
{
    for (int axis = 0; axis < shape.rank; axis++)
        check_dim(cx, shape.dims[axis]);
    const char *text = sd_shape_text(cx, shape);
    if (shape.rank != SD_NO_RANK && is_short(text))
        expect(cx, sd_parse_shape(cx, text).rank == shape.rank);
    sd_clear_error(cx);
}

/* A chain of comparisons may be grouped anew, so conditions are compared as text. */
static void check_cond(sd_ctx *cx, sd_cond cond)
{
    const char *text = sd_cond_text(cx, cond);
    if (!is_short(text))
        return;
    const char *again = sd_cond_text(cx, sd_parse_cond(cx, text));
    expect(cx, again && !strcmp(text, again));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char text[MAX_INPUT + 1] = "";
    if (size > MAX_INPUT)
        return -1;
    memcpy(text, data, size);
    sd_ctx *cx = sd_ctx_new();
    sd_symbol_at_least(cx, "z", 0);
    check_dim(cx, sd_parse(cx, text));
    check_shape(cx, sd_parse_shape(cx, text));
    check_cond(cx, sd_parse_cond(cx, text));
    sd_ctx_free(cx);
    return 0;
}
