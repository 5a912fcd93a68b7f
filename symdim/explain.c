#include "command.h"

#include <string.h>

static const char *dim_text(sd_ctx *cx, sd_model *model, sd_expr dim)
{
    return dim ? readable(model, sd_text(cx, dim)) : "?";
}

static void print_steps(sd_ctx *cx, sd_model *model, sd_notes steps, bool of_rank)
{
    for (size_t i = 0; i < sd_notes_count(steps); i++) {
        sd_note step = sd_notes_at(steps, i);
        int column = printf("  %s", of_rank ? "the rank is unknown"
                                            : dim_text(cx, model, sd_note_dim(step)));
        if (of_rank && sd_note_tensor(step))
            printf(": %s  at %s", sd_note_text(step), sd_printable(cx, sd_note_tensor(step)));
        else if (!sd_note_node(step) && sd_note_axis(step) >= 0)
            printf("  is axis %d of %s, %s", sd_note_axis(step),
                   sd_printable(cx, sd_note_tensor(step)), sd_note_text(step));
        else if (sd_note_text(step))
            column = print_reason(step, column);
        print_node(cx, step, column);
    }
}

static void write_steps(struct json *json, sd_notes steps)
{
    json_open(json, '[');
    for (size_t i = 0; i < sd_notes_count(steps); i++) {
        sd_note step = sd_notes_at(steps, i);
        json_line(json);
        json_open(json, '{');
        json_key(json, "dim");
        json_dim(json, sd_note_dim(step));
        json_key(json, "tensor");
        json_string(json, sd_note_tensor(step));
        json_count(json, "axis", sd_note_axis(step));
        json_node(json, step);
        json_key(json, "reason");
        json_string(json, sd_note_text(step));
        json_close(json, '}');
    }
    json_close(json, ']');
}

static void write_json(sd_ctx *cx, sd_model *model, size_t index)
{
    sd_shape shape = sd_tensor_shape(sd_model_tensor(model, index));
    struct json json = {cx};
    json_open(&json, '{');
    json_key(&json, "shape");
    json_shape(&json, shape);
    json_key(&json, "rank");
    write_steps(&json, sd_model_explain(model, index, -1));
    json_key(&json, "axes");
    json_open(&json, '[');
    for (int axis = 0; axis < shape.rank; axis++)
        write_steps(&json, sd_model_explain(model, index, axis));
    json_close(&json, ']');
    json_close(&json, '}');
    putchar('\n');
}

static void print_explanation(sd_ctx *cx, sd_model *model, size_t index)
{
    sd_tensor tensor = sd_model_tensor(model, index);
    printf("%s  %s\n", sd_printable(cx, sd_model_tensor_name(model, index)),
           readable(model, sd_tensor_text(cx, tensor)));
    print_steps(cx, model, sd_model_explain(model, index, -1), true);
    for (int axis = 0; axis < sd_tensor_shape(tensor).rank; axis++) {
        printf("axis %d\n", axis);
        print_steps(cx, model, sd_model_explain(model, index, axis), false);
    }
    print_short_names(cx, model);
}

/* ---- Nodes ---- */

enum { MAX_PORTS = 256 }; /* of a node, that are explained */

/* By its name as it is, or as reports print it. */
static size_t find_node(sd_ctx *cx, sd_model *model, const char *name)
{
    for (size_t i = 0; *name && i < sd_model_node_count(model); i++) {
        const char *own = or_unknown(sd_model_node_name(model, i));
        if (!strcmp(own, name) || !strcmp(sd_printable(cx, own), name))
            return i;
    }
    return SD_NONE;
}

static bool is_inferred(sd_model *model, size_t index)
{
    return index != SD_NONE && sd_model_tensor_precision(model, index) != SD_SHAPE_UNVISITED;
}

/* A node stands for its outputs, or for its inputs if it cannot run. JSON has the first only. */
static void explain_node(const struct arguments *arguments, sd_model *model, size_t node)
{
    sd_ctx *cx = arguments->cx;
    size_t ports[MAX_PORTS], shown = 0;
    for (int inputs = 0; inputs < 2 && !shown; inputs++) {
        size_t count =
            (inputs ? sd_model_node_inputs : sd_model_node_outputs)(model, node, ports, MAX_PORTS);
        for (size_t i = 0; i < count && i < MAX_PORTS && !(shown && arguments->json); i++) {
            if (!is_inferred(model, ports[i]))
                continue;
            if (!shown++ && !arguments->json)
                printf("%s of %s\n", inputs ? "the inputs" : "the outputs",
                       sd_printable(cx, arguments->operands[1]));
            (arguments->json ? write_json : print_explanation)(cx, model, ports[i]);
        }
    }
    if (!shown)
        complain(cx, "the node '%s' was not inferred", sd_printable(cx, arguments->operands[1]));
}

static void explain(const struct arguments *arguments, sd_model *model)
{
    sd_ctx *cx = arguments->cx;
    const char *name = arguments->operands[1];
    size_t index = SD_NONE, node = SD_NONE;
    if (sd_status(cx))
        return;
    if (!sd_model_find(model, name, &index)) {
        sd_clear_error(cx);
        node = find_node(cx, model, name);
    } else if (sd_model_failure(model) && !strcmp(sd_note_node(sd_model_failure(model)), name)) {
        node = sd_model_producer(model, index); /* one with no name goes by its output */
    }
    if (node != SD_NONE)
        explain_node(arguments, model, node);
    else if (sd_model_find(model, name, &index))
        (arguments->json ? write_json : print_explanation)(cx, model, index);
}

static enum exit_status run(const struct arguments *arguments)
{
    sd_model *model = infer_model(arguments, arguments->operands[0]);
    if (!arguments->json)
        report_up_to_failure(arguments, model, explain);
    explain(arguments, model);
    close_model(model);
    return EXIT_DONE;
}

static const struct flag flags[] = {SET_FLAG, TRUST_FLAG, {NULL}};

const struct command explain_command = {
    "explain",
    "MODEL TENSOR",
    "show how each dim of a tensor came about",
    "Traces each dim of a tensor back through the nodes that changed it, to an input\n"
    "or to the node that made it unknown. 'symdim infer --all' lists the tensors.\n"
    "The name of a node stands for its outputs, or its inputs if it cannot run.\n\n"
    "  $ symdim explain model.onnx logits\n",
    flags,
    .fewest_operands = 2,
    .most_operands = 2,
    .run = run,
};
