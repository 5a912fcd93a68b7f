/* A program as it would be written for release 0.1.0, in what C and C++ have in common. It takes
 * the path of a model, and prints something from each header. */
#include <symdim/symdim.h>

#include <stdio.h>
#include <stdlib.h>

static void say(const char *text)
{
    puts(text ? text : "NULL");
}

static void prove(sd_ctx *cx)
{
    sd_expr h = sd_symbol(cx, "h"), tile = sd_int(cx, 32);
    sd_expr padded = sd_mul(cx, sd_ceildiv(cx, h, tile), tile);
    say(sd_text(cx, padded));
    say(sd_kind_of(cx, padded) == SD_MUL ? "a product" : "no product");
    say(sd_prove(cx, sd_compare(cx, padded, SD_EQ, h)) == SD_REFUTED ? "refuted" : "not refuted");
    sd_push(cx);
    sd_assume(cx, sd_parse_cond(cx, "h % 32 == 0"));
    say(sd_prove_equal(cx, padded, h) == SD_PROVED ? "proved" : "not proved");
    sd_pop(cx);
}

static void evaluate(sd_ctx *cx)
{
    sd_expr n = sd_symbol(cx, "n"), dim = sd_parse(cx, "min(3*n, 100)//2");
    sd_evaluator *evaluator = sd_evaluator_new(cx, 1, &n, 1, &dim, 0, NULL);
    int64_t size = 7;
    int64_t *frame = (int64_t *)calloc(sd_evaluator_frame_size(evaluator) + 1, sizeof *frame);
    if (frame && sd_evaluator_run(evaluator, &size, frame, NULL) == SD_OK)
        printf("%d\n", (int)frame[sd_evaluator_slots(evaluator)[0]]);
    free(frame);
    sd_evaluator_free(evaluator);
}

static void reshape(sd_ctx *cx)
{
    sd_expr codes[] = {sd_int(cx, -3), sd_int(cx, -2)};
    sd_shape spec = {2, codes};
    sd_reshape result = sd_reshape_by(cx, SD_DIALECT_MXNET, sd_parse_shape(cx, "[a, b, 5]"), spec);
    say(sd_shape_text(cx, sd_reshape_output(cx, result)));
}

static void flatten_rule(sd_ctx *cx, sd_node *node, void *data)
{
    sd_expr count = sd_product(cx, sd_tensor_shape(sd_node_input(node, 0)));
    sd_shape shape = {1, &count};
    sd_node_require(node, sd_parse_cond(cx, (const char *)data));
    sd_node_set_output(node, 0, sd_tensor_new(cx, SD_FLOAT16, shape));
}

static void infer_node(sd_ctx *cx)
{
    static char condition[] = "a <= 9";
    sd_register_rule(cx, "example", "Flat", flatten_rule, condition);
    sd_node *node = sd_node_new(cx, "example", "Flat", 1, 1);
    sd_node_add_input(node, sd_tensor_new(cx, SD_FLOAT32, sd_parse_shape(cx, "[a, 4]")));
    sd_node_infer(node);
    say(sd_tensor_text(cx, sd_node_output(node, 0)));
    say(sd_note_text(sd_notes_at(sd_node_notes(node, SD_REQUIRES), 0)));
    sd_node_free(node);
}

static void infer_model(sd_ctx *cx, const char *path)
{
    sd_model *model = sd_model_open(cx, path);
    size_t index = 0, size = 0;
    sd_model_set(model, "seq", sd_int(cx, 600));
    const void *bytes = sd_model_to_bytes(model, SD_OVERWRITE, &size);
    sd_model *again = sd_model_from_bytes(cx, bytes, size);
    sd_model_find(again, "joined", &index);
    say(sd_tensor_text(cx, sd_model_tensor(again, index)));
    say(sd_model_tensor_precision(again, index) == SD_SHAPE_EXACT ? "exact" : "not exact");
    sd_model_free(again);
    sd_model_free(model);
}

static void recover_from_an_error(sd_ctx *cx)
{
    if (sd_parse(cx, "1 +") == SD_POISON && sd_status(cx) == SD_ERR_SYNTAX) {
        say("a syntax error");
        sd_clear_error(cx);
    }
}

int main(int argc, char **argv)
{
    sd_ctx *cx = sd_ctx_new();
    prove(cx);
    evaluate(cx);
    reshape(cx);
    infer_node(cx);
    infer_model(cx, argv[argc - 1]);
    recover_from_an_error(cx);
    fputs(sd_message(cx), stderr);
    int status = sd_status(cx) != SD_OK;
    sd_ctx_free(cx);
    return status;
}
