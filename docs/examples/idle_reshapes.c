/* An optimizer finds the Reshapes that do nothing. It prints:
 *
 *     [batch, seq, 768] by [0, -1, 768]: remove
 *     [batch*seq, 64] by [-1, 64]: remove
 *     [batch, seq, 768] by [0, 0, 12, 64]: keep
 *     [batch, seq] by [seq, batch]: keep
 *     [past + seq, 8] by [total, -1]: remove
 */
#include <symdim/symdim.h>

#include <stdio.h>

static const struct {
    const char *input, *spec;
} reshapes[] = {
    {"[batch, seq, 768]", "[0, -1, 768]"},   {"[batch*seq, 64]", "[-1, 64]"},
    {"[batch, seq, 768]", "[0, 0, 12, 64]"}, {"[batch, seq]", "[seq, batch]"},
    {"[past + seq, 8]", "[total, -1]"},
};

static bool does_nothing(sd_ctx *cx, sd_shape input, sd_shape spec)
{
    sd_shape output = sd_reshape_output(cx, sd_reshape_by(cx, SD_DIALECT_ONNX, input, spec));
    return sd_prove_same_shape(cx, input, output) == SD_PROVED;
}

int main(void)
{
    sd_ctx *cx = sd_ctx_new();
    sd_assume(cx, sd_parse_cond(cx, "total == past + seq"));
    for (size_t i = 0; i < sizeof reshapes / sizeof *reshapes; i++) {
        const char *input = reshapes[i].input, *spec = reshapes[i].spec;
        bool idle = does_nothing(cx, sd_parse_shape(cx, input), sd_parse_shape(cx, spec));
        printf("%s by %s: %s\n", input, spec, idle ? "remove" : "keep");
    }

    bool failed = sd_status(cx) != SD_OK;
    if (failed)
        fprintf(stderr, "%s\n", sd_message(cx));
    sd_ctx_free(cx);
    return failed;
}
