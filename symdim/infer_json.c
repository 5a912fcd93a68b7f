/* The result of `symdim infer` as JSON. */
#include "command.h"

static void write_element(struct json *json, sd_tensor tensor, size_t index)
{
    sd_expr dim = sd_tensor_value(json->cx, tensor, index);
    double number;
    char digits[32];
    if (!dim && sd_tensor_float(json->cx, tensor, index, &number)) {
        snprintf(digits, sizeof digits, "%.17g", number);
        json_literal(json, digits);
    } else {
        json_dim(json, dim);
    }
}

static void write_tensor(struct json *json, sd_tensor tensor)
{
    static const char *const containers[] = {
        [SD_SEQUENCE] = "sequence", [SD_OPTIONAL] = "optional", [SD_MAP] = "map"};
    sd_container container = sd_tensor_container(tensor);
    json_open(json, '{');
    json_key(json, "type");
    json_string(json, container ? containers[container] : sd_dtype_name(sd_tensor_dtype(tensor)));
    json_key(json, "shape");
    json_shape(json, sd_tensor_shape(tensor));
    if (container == SD_MAP) {
        json_key(json, "key");
        json_string(json, sd_dtype_name(sd_tensor_dtype(tensor)));
    }
    if (container) {
        json_key(json, "item");
        write_tensor(json, sd_tensor_item(tensor));
    }
    if (sd_tensor_value_count(tensor)) {
        json_key(json, "value");
        json_open(json, '[');
        for (size_t i = 0; i < sd_tensor_value_count(tensor); i++)
            write_element(json, tensor, i);
        json_close(json, ']');
    }
    json_close(json, '}');
}

static void write_tensors(struct json *json, sd_model *model)
{
    json_line(json);
    json_key(json, "tensors");
    json_open(json, '{');
    for (size_t i = 0, first = 0; i < sd_model_tensor_count(model); i++) {
        const char *name = sd_model_tensor_name(model, i);
        /* Sibling subgraphs may use the same name, and a key can stand only once. */
        if (sd_model_tensor_role(model, i) & SD_NESTED && sd_model_find(model, name, &first) &&
            first != i)
            continue;
        json_line(json);
        json_key(json, name);
        write_tensor(json, sd_model_tensor(model, i));
    }
    json_close(json, '}');
}

static void write_names(struct json *json, sd_model *model, const char *key, unsigned role)
{
    json_line(json);
    json_key(json, key);
    json_open(json, '[');
    for (size_t place = 0, i; next_tensor(model, role, &place, &i);)
        json_string(json, sd_model_tensor_name(model, i));
    json_close(json, ']');
}

static void write_note(struct json *json, sd_topic topic, sd_note note)
{
    if (topic == SD_ASSUMES || topic == SD_WARNINGS) {
        json_string(json, sd_note_text(note));
        return;
    }
    json_open(json, '{');
    if (topic == SD_UNKNOWNS) {
        json_key(json, "name");
        json_string(json, sd_note_dim(note) ? sd_text(json->cx, sd_note_dim(note))
                                            : sd_note_tensor(note));
        json_key(json, "at_most");
        json_dim(json, sd_note_bound(note));
    }
    json_key(json, topic == SD_UNKNOWNS ? "reason" : "condition");
    json_string(json, sd_note_text(note));
    json_node(json, note);
    json_close(json, '}');
}

void write_inference_json(sd_ctx *cx, sd_model *model)
{
    static const char *const keys[] = {[SD_REQUIRES] = "requires",
                                       [SD_ASSUMES] = "assumes",
                                       [SD_UNKNOWNS] = "unknown",
                                       [SD_WARNINGS] = "warnings"};
    struct json json = {cx};
    json_open(&json, '{');
    write_names(&json, model, "inputs", SD_INPUT);
    write_names(&json, model, "outputs", SD_OUTPUT);
    for (sd_topic topic = SD_REQUIRES; topic <= SD_WARNINGS; topic++) {
        sd_notes notes = sd_model_notes(model, topic);
        json_line(&json);
        json_key(&json, keys[topic]);
        json_open(&json, '[');
        for (size_t i = 0; i < sd_notes_count(notes); i++)
            write_note(&json, topic, sd_notes_at(notes, i));
        json_close(&json, ']');
    }
    write_tensors(&json, model);
    json_close(&json, '}');
    putchar('\n');
}
