#include "planning.h"

#include <stdlib.h>

static const char *const measure_keys[] = {"macs", "weight_bytes", "peak_bytes"};

static void write_caveats(struct json *json, const sd_cost *cost, const char *key,
                          sd_accuracy accuracy)
{
    json_line(json);
    json_key(json, key);
    json_open(json, '[');
    for (sd_measure measure = SD_MACS; measure <= SD_PEAK_BYTES; measure++) {
        sd_notes notes = sd_cost_caveats(cost, measure, accuracy);
        for (size_t i = 0; i < sd_notes_count(notes); i++) {
            json_open(json, '{');
            json_key(json, "measure");
            json_string(json, measure_keys[measure]);
            json_node(json, sd_notes_at(notes, i));
            json_key(json, "tensor");
            json_string(json, sd_note_tensor(sd_notes_at(notes, i)));
            json_key(json, "reason");
            json_string(json, sd_note_text(sd_notes_at(notes, i)));
            json_close(json, '}');
        }
    }
    json_close(json, ']');
}

/* The peak is written as the max of its terms, so that each can be found under "peak". */
static void write_counted(struct json *json, const sd_cost *cost, sd_measure measure)
{
    sd_notes terms = sd_cost_breakdown(cost, SD_PEAK_NODES);
    struct text text = {json->cx};
    if (measure != SD_PEAK_BYTES || sd_notes_count(terms) < 2) {
        json_dim(json, sd_cost_counted(cost, measure));
        return;
    }
    for (size_t i = 0; i < sd_notes_count(terms); i++)
        text_add(&text, "%s%s", i ? ", " : "max(",
                 or_unknown(sd_text(json->cx, sd_note_dim(sd_notes_at(terms, i)))));
    text_add(&text, ")");
    json_string(json, text.at);
    free(text.at);
}

/* A total is null if it is partial, and what was counted of it has a key of its own. */
static void write_totals(struct json *json, const sd_cost *cost)
{
    static const char *const accuracies[] = {"partial", "at most", "exact"};
    for (sd_measure measure = SD_MACS; measure <= SD_PEAK_BYTES; measure++) {
        json_key(json, measure_keys[measure]);
        if (sd_cost_accuracy(cost, measure) == SD_PARTIAL)
            json_literal(json, "null");
        else
            write_counted(json, cost, measure);
        json_line(json);
    }
    json_key(json, "accuracy");
    json_open(json, '{');
    for (sd_measure measure = SD_MACS; measure <= SD_PEAK_BYTES; measure++) {
        json_key(json, measure_keys[measure]);
        json_string(json, accuracies[sd_cost_accuracy(cost, measure)]);
    }
    json_close(json, '}');
    json_line(json);
    json_key(json, "counted_so_far");
    json_open(json, '{');
    for (sd_measure measure = SD_MACS; measure <= SD_PEAK_BYTES; measure++) {
        if (sd_cost_accuracy(cost, measure) == SD_PARTIAL) {
            json_key(json, measure_keys[measure]);
            write_counted(json, cost, measure);
        }
    }
    json_close(json, '}');
}

static void write_ports(struct json *json, const char *key, sd_notes ports)
{
    json_line(json);
    json_key(json, key);
    json_open(json, '[');
    for (size_t i = 0; i < sd_notes_count(ports); i++) {
        sd_note port = sd_notes_at(ports, i);
        json_open(json, '{');
        json_key(json, "name");
        json_string(json, sd_note_tensor(port));
        json_key(json, "bytes");
        json_dim(json, sd_note_dim(port));
        json_key(json, "exact");
        json_literal(json, sd_note_verdict(port) == SD_PROVED ? "true" : "false");
        json_close(json, '}');
    }
    json_close(json, ']');
}

/* Either list may be NULL. */
static void write_nodes(struct json *json, const char *key, sd_notes bytes, sd_notes macs)
{
    json_line(json);
    json_key(json, key);
    json_open(json, '[');
    for (size_t i = 0; i < sd_notes_count(macs ? macs : bytes); i++) {
        json_line(json);
        json_open(json, '{');
        json_node(json, sd_notes_at(macs ? macs : bytes, i));
        if (macs) {
            json_key(json, "macs");
            json_dim(json, sd_note_dim(sd_notes_at(macs, i)));
        }
        if (bytes) {
            json_key(json, "bytes");
            json_dim(json, sd_note_dim(sd_notes_at(bytes, i)));
        }
        json_close(json, '}');
    }
    json_close(json, ']');
}

static void write_json(sd_ctx *cx, const sd_cost *cost, bool all)
{
    struct json json = {cx};
    json_open(&json, '{');
    write_totals(&json, cost);
    write_caveats(&json, cost, "not_counted", SD_PARTIAL);
    write_caveats(&json, cost, "bounded", SD_AT_MOST);
    write_ports(&json, "inputs", sd_cost_breakdown(cost, SD_INPUT_BYTES));
    write_ports(&json, "outputs", sd_cost_breakdown(cost, SD_OUTPUT_BYTES));
    write_nodes(&json, "peak", sd_cost_breakdown(cost, SD_PEAK_NODES), NULL);
    write_nodes(&json, "nodes", all ? sd_cost_breakdown(cost, SD_NODE_BYTES) : NULL,
                sd_cost_breakdown(cost, SD_NODE_MACS));
    json_close(&json, '}');
    putchar('\n');
}

static enum exit_status run(const struct arguments *arguments)
{
    sd_ctx *cx = arguments->cx;
    struct plan plan = open_plan(cx, infer_model(arguments, arguments->operands[0]));
    sd_cost *cost = sd_model_cost(plan.model);
    if (cost && arguments->json)
        write_json(cx, cost, option(arguments, "all"));
    else if (cost && (plan.sizes = sd_model_sizes(plan.model)))
        print_cost(&plan, cost, option(arguments, "all"));
    sd_cost_free(cost);
    close_plan(&plan);
    return EXIT_DONE;
}

static const struct flag flags[] = {
    SET_FLAG,
    TRUST_FLAG,
    {"all", NULL, "list every node, input and output, and every\nformula in full"},
    {NULL},
};

const struct command cost_command = {
    "cost",
    "MODEL",
    "count a model's multiply-accumulates and memory",
    "Counts the multiply-accumulates, the bytes of the weights and the peak bytes of\n"
    "live tensors, as formulas in the input dims, and shows where they go. It says\n"
    "where a count is only a bound, and names whatever it could not count.\n\n"
    "  $ symdim cost model.onnx\n"
    "  $ symdim cost model.onnx --set batch=1 --set seq=512\n",
    flags,
    .fewest_operands = 1,
    .most_operands = 1,
    .run = run,
};
