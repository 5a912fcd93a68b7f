// From C++: the outputs and conditions of an ONNX model. Given test/data/unet.onnx, it prints:
//
//     52: float32 [batch, 8, height, width]
//     requires height % 16 == 0
//     requires width % 16 == 0
#include <symdim/symdim.h>

#include <iostream>
#include <memory>

int main(int argc, char **argv)
{
    if (argc != 2) {
        std::cerr << "usage: model_shapes MODEL\n";
        return 2;
    }
    // The model is declared last, so it is freed first.
    std::unique_ptr<sd_ctx, decltype(&sd_ctx_free)> context(sd_ctx_new(), sd_ctx_free);
    sd_ctx *cx = context.get();
    std::unique_ptr<sd_model, decltype(&sd_model_free)> owner(sd_model_open(cx, argv[1]),
                                                              sd_model_free);
    sd_model *model = owner.get();

    for (size_t i = 0; i < sd_model_tensor_count(model); i++) {
        if (!(sd_model_tensor_role(model, i) & SD_OUTPUT))
            continue;
        if (const char *text = sd_tensor_text(cx, sd_model_tensor(model, i)))
            std::cout << sd_printable(cx, sd_model_tensor_name(model, i)) << ": " << text << '\n';
    }
    sd_notes conditions = sd_model_notes(model, SD_REQUIRES);
    for (size_t i = 0; i < sd_notes_count(conditions); i++)
        std::cout << "requires " << sd_note_text(sd_notes_at(conditions, i)) << '\n';

    if (sd_status(cx) != SD_OK)
        std::cerr << sd_message(cx) << '\n';
    return sd_status(cx) != SD_OK;
}
