/* The input is a byte for the dialect, one for the dialect to translate to, then SHAPE;SPEC.
 * Besides memory faults, it looks for a reshape that is called valid but changes the count. */
#include <symdim/symdim.h>

#include <stdlib.h>
#include <string.h>

enum { MAX_INPUT = 96, MAX_SYMBOLS = MAX_INPUT, MAX_CONDS = 256 };

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void check_at(sd_ctx *cx, sd_reshape reshape, int64_t seed)
{
    sd_expr symbols[MAX_SYMBOLS];
    int64_t values[MAX_SYMBOLS];
    size_t count = sd_ctx_symbols(cx, symbols, MAX_SYMBOLS);
    for (size_t i = 0; i < count; i++)
        values[i] = sd_symbol_low(cx, symbols[i]) + seed * (int64_t)(i + 1) % 5;
    sd_cond conds[MAX_CONDS];
    size_t cond_count = sd_reshape_conditions(cx, reshape, conds, MAX_CONDS);
    bool valid = cond_count <= MAX_CONDS, equal = true;
    for (size_t i = 0; valid && i < cond_count; i++)
        sd_cond_evaluate(cx, conds[i], count, symbols, values, &valid);
    sd_cond kept = sd_compare(cx, sd_product(cx, sd_reshape_input(cx, reshape)), SD_EQ,
                              sd_product(cx, sd_reshape_output(cx, reshape)));
    if (valid && sd_cond_evaluate(cx, kept, count, symbols, values, &equal) && !equal)
        abort();
    sd_clear_error(cx);
}

static void ask_everything(sd_ctx *cx, sd_reshape reshape, sd_dialect target)
{
    for (int64_t seed = 0; seed < 4; seed++)
        check_at(cx, reshape, seed);
    int inputs[SD_MAX_RANK], outputs[SD_MAX_RANK];
    sd_reshape_groups(cx, reshape, inputs, outputs);
    sd_reshape_in_place(cx, reshape);
    sd_reshape_translate(cx, reshape, target);
    sd_expr names[SD_MAX_RANK];
    sd_shape index = {sd_reshape_input(cx, reshape).rank, names};
    for (int i = 0; i < index.rank; i++)
        names[i] = sd_symbol_at_least(cx, (char[]){'#', (char)('0' + i), '\0'}, 0);
    sd_shape_text(cx,
                  sd_reshape_input_index(cx, reshape, sd_reshape_output_index(cx, reshape, index)));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char text[MAX_INPUT] = "";
    if (size < 2 || size > sizeof text)
        return -1;
    memcpy(text, data + 2, size - 2);
    char *spec = strchr(text, ';');
    if (!spec)
        return -1;
    *spec++ = '\0';
    sd_ctx *cx = sd_ctx_new();
    sd_symbol_at_least(cx, "z", 0);
    sd_shape input = sd_parse_shape(cx, text);
    sd_reshape reshape = sd_reshape_by(cx, data[0] % 16, input, sd_parse_shape(cx, spec));
    if (reshape)
        ask_everything(cx, reshape, data[1] % 16);
    sd_ctx_free(cx);
    return 0;
}
