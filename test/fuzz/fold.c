/* The input is a model, which is folded. The result must read, and be no larger. */
#include <symdim/symdim.h>

#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    sd_ctx *cx = sd_ctx_new();
    sd_model *model = sd_model_from_bytes(cx, data, size);
    sd_folded *folded = sd_model_fold(model);
    sd_folded_survivors(folded);
    const void *bytes = sd_folded_to_bytes(folded, &size);
    if (bytes) {
        size_t before = sd_model_node_count(model), after = sd_folded_node_count(folded);
        sd_model *again = sd_model_from_bytes(cx, bytes, size);
        if (after > before || !again || sd_model_node_count(again) != after)
            abort();
        sd_model_free(again);
    }
    sd_folded_free(folded);
    sd_model_free(model);
    sd_ctx_free(cx);
    return 0;
}
