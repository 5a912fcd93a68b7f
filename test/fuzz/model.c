/* The input is a model, which is inferred, questioned, written and then set to fixed sizes. Besides
 * memory faults, it looks for notes that are unsafe to show and for output that does not read. */
#include <symdim/symdim.h>

#include <stdlib.h>

enum { MAX_SYMBOLS = 8, MAX_EXPLAINED = 4 };

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void check_notes(sd_ctx *cx, sd_notes notes)
{
    for (size_t i = 0; i < sd_notes_count(notes); i++) {
        const char *text = sd_note_text(sd_notes_at(notes, i));
        if (text && sd_printable(cx, text) != text)
            abort();
    }
    sd_clear_error(cx);
}

static void ask_everything(sd_ctx *cx, sd_model *model)
{
    for (sd_topic topic = SD_REQUIRES; topic <= SD_WARNINGS; topic++)
        check_notes(cx, sd_model_notes(model, topic));
    check_notes(cx, sd_model_check(model));
    for (size_t i = 0, count = sd_model_tensor_count(model); i < count; i++) {
        sd_tensor tensor = sd_model_tensor(model, i);
        sd_tensor_text(cx, tensor);
        for (int axis = -1; i + MAX_EXPLAINED >= count && axis < sd_tensor_shape(tensor).rank;
             axis++)
            check_notes(cx, sd_model_explain(model, i, axis));
    }
    sd_evaluator_free(sd_model_compile(model, NULL));
    sd_clear_error(cx);
}

static void write_and_read(sd_ctx *cx, sd_model *model, unsigned flags)
{
    size_t size;
    const void *bytes = sd_model_to_bytes(model, flags, &size);
    sd_model *again = bytes ? sd_model_from_bytes(cx, bytes, size) : NULL;
    if (bytes && sd_model_tensor_count(again) != sd_model_tensor_count(model))
        abort();
    sd_model_free(again);
    sd_clear_error(cx);
}

static void set_sizes(sd_ctx *cx, sd_model *model, size_t seed)
{
    sd_expr symbols[MAX_SYMBOLS];
    size_t count = sd_model_symbols(model, symbols, MAX_SYMBOLS);
    for (size_t i = 0; i < count && i < MAX_SYMBOLS; i++)
        sd_model_set(model, sd_symbol_name(cx, symbols[i]), sd_int(cx, (int64_t)(seed + i) % 7));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    sd_ctx *cx = sd_ctx_new();
    sd_model *model = sd_model_from_bytes(cx, data, size);
    if (sd_model_infer(model)) {
        ask_everything(cx, model);
        write_and_read(cx, model, 0);
        set_sizes(cx, model, size);
        write_and_read(cx, model, SD_OVERWRITE);
    }
    sd_model_free(model);
    sd_ctx_free(cx);
    return 0;
}
