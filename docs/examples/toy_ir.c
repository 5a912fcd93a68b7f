/* An inference pass over a compiler's own IR, with a rule for an operator of its own. It prints:
 *
 *     Conv       float32 [batch, 16, height, width]
 *     Patchify   float32 [batch, (height//4)*(width//4), 256]
 *                requires height % 4 == 0
 *                requires width % 4 == 0
 *     Transpose  float32 [batch, 256, (height//4)*(width//4)]
 */
#include <symdim/symdim.h>

#include <stdio.h>

struct attribute {
    const char *name;
    size_t count;
    int64_t values[4];
};

/* Values 0 and 1 are the image and the filter. Each instruction defines the next value. */
static const struct instruction {
    const char *domain, *op;
    size_t input_count, inputs[2];
    size_t attribute_count;
    struct attribute attributes[2];
} program[] = {
    {"", "Conv", 2, {0, 1}, 2, {{"dilations", 2, {2, 2}}, {"pads", 4, {2, 2, 2, 2}}}},
    {"toy", "Patchify", 1, {2}, 1, {{"size", 1, {4}}}},
    {"", "Transpose", 1, {3}, 1, {{"perm", 3, {0, 2, 1}}}},
};
enum { LENGTH = sizeof program / sizeof *program };

/* [n, c, h, w] becomes [n, patches, c*size*size]. */
static void patchify(sd_ctx *cx, sd_node *node, void *data)
{
    (void)data;
    sd_tensor image = sd_node_input(node, 0);
    sd_shape in = sd_tensor_shape(image);
    size_t count;
    const int64_t *attribute = sd_node_ints(node, "size", &count);
    if (in.rank == SD_NO_RANK)
        return; /* the output stays unknown */
    if (in.rank != 4 || count != 1) {
        sd_fail(cx, SD_ERR_IMPOSSIBLE, "it takes an image of rank 4 and one size");
        return;
    }
    sd_expr size = sd_int(cx, *attribute), zero = sd_int(cx, 0);
    sd_expr out[] = {in.dims[0], sd_int(cx, 1), in.dims[1]};
    for (int axis = 2; axis < 4; axis++) {
        sd_node_require(node, sd_compare(cx, sd_mod(cx, in.dims[axis], size), SD_EQ, zero));
        out[1] = sd_mul(cx, out[1], sd_floordiv(cx, in.dims[axis], size));
        out[2] = sd_mul(cx, out[2], size);
    }
    sd_node_set_output(node, 0, sd_tensor_new(cx, sd_tensor_dtype(image), (sd_shape){3, out}));
}

static sd_tensor infer(sd_ctx *cx, const struct instruction *instruction, const sd_tensor *values)
{
    sd_node *node = sd_node_new(cx, instruction->domain, instruction->op, 0, 1);
    for (size_t i = 0; i < instruction->input_count; i++)
        sd_node_add_input(node, values[instruction->inputs[i]]);
    for (size_t i = 0; i < instruction->attribute_count; i++) {
        const struct attribute *attribute = &instruction->attributes[i];
        sd_node_set_ints(node, attribute->name, attribute->count, attribute->values);
    }
    sd_node_infer(node);

    sd_tensor output = sd_node_output(node, 0);
    const char *text = sd_tensor_text(cx, output);
    if (text)
        printf("%-10s %s\n", instruction->op, text);
    sd_notes conditions = sd_node_notes(node, SD_REQUIRES);
    for (size_t i = 0; i < sd_notes_count(conditions); i++)
        printf("%-10s requires %s\n", "", sd_note_text(sd_notes_at(conditions, i)));
    sd_node_free(node);
    return output;
}

int main(void)
{
    sd_ctx *cx = sd_ctx_new();
    sd_register_rule(cx, "toy", "Patchify", patchify, NULL);
    sd_tensor values[2 + LENGTH] = {
        sd_tensor_new(cx, SD_FLOAT32, sd_parse_shape(cx, "batch, 3, height, width")),
        sd_tensor_new(cx, SD_FLOAT32, sd_parse_shape(cx, "16, 3, 3, 3")),
    };
    for (size_t i = 0; i < LENGTH; i++)
        values[2 + i] = infer(cx, &program[i], values);

    bool failed = sd_status(cx) != SD_OK; /* the first error is kept, so one check will do */
    if (failed)
        fprintf(stderr, "%s\n", sd_message(cx));
    sd_ctx_free(cx);
    return failed;
}
