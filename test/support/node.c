#include "support/node.h"

#include <stdlib.h>

static char *copy_of(const char *text)
{
    return (char *)slice_copy(cx, &cx->arena, slice_of(text));
}

static sd_dtype dtype_at(const char *text)
{
    struct slice name = {text, strcspn(text, " [")};
    for (sd_dtype dtype = SD_FLOAT32; sd_dtype_name(dtype); dtype++)
        if (slice_is(name, sd_dtype_name(dtype)))
            return dtype;
    ck_assert_msg(!name.size, "no type in '%s'", text);
    return SD_FLOAT32;
}

static size_t read_numbers(const char *text, double *numbers)
{
    size_t count = 0;
    for (char *end; *text && *text != ']'; text = end + (*end == ','))
        numbers[count++] = strtod(text, &end);
    return count;
}

sd_tensor tensor(const char *text)
{
    char *dims = strchr(copy_of(text), '['), *elements = dims ? strchr(dims, '=') : NULL;
    if (!dims)
        return sd_tensor_new(cx, dtype_at(text), (sd_shape){SD_NO_RANK, NULL});
    if (!elements)
        return sd_tensor_new(cx, dtype_at(text), sd_parse_shape(cx, dims));
    *elements++ = '\0';
    sd_shape shape = sd_parse_shape(cx, dims);
    if (dtype_is_integer(dtype_at(text))) {
        sd_shape values = sd_parse_shape(cx, elements);
        return sd_tensor_of_dims(cx, dtype_at(text), shape, values.rank, values.dims);
    }
    double numbers[SD_MAX_VALUES];
    size_t count = read_numbers(strchr(elements, '[') + 1, numbers);
    return sd_tensor_of_floats(cx, dtype_at(text), shape, count, numbers);
}

static void set_attribute(sd_node *node, const char *name, const char *value)
{
    if (value[strspn(value, "-0123456789.,")]) {
        if (strchr(value, '['))
            sd_node_set_tensor(node, name, tensor(value));
        else
            sd_node_set_string(node, name, value);
        return;
    }
    double numbers[SD_MAX_VALUES];
    int64_t ints[SD_MAX_VALUES];
    float floats[SD_MAX_VALUES];
    size_t count = read_numbers(value, numbers);
    for (size_t i = 0; i < count; i++) {
        ints[i] = (int64_t)numbers[i];
        floats[i] = (float)numbers[i];
    }
    if (strchr(value, '.'))
        sd_node_set_floats(node, name, count, floats);
    else
        sd_node_set_ints(node, name, count, ints);
}

static sd_node *build_node(const struct node_case *example)
{
    const char *outputs = strstr(example->node, " outputs=");
    char *rest, *head = strtok_r(copy_of(example->node), " ", &rest);
    char *colon = strchr(head, ':'), *at = strchr(head, '@');
    head[strcspn(head, "@")] = '\0';
    head[strcspn(head, ":")] = '\0';
    sd_node *node = sd_node_new(cx, colon ? head : "", colon ? colon + 1 : head,
                                at ? (int)strtol(at + 1, NULL, 10) : 0,
                                outputs ? strtoul(strchr(outputs, '=') + 1, NULL, 10) : 1);
    for (char *word; (word = strtok_r(NULL, " ", &rest));) {
        char *value = strchr(word, '=');
        *value++ = '\0';
        if (strcmp(word, "outputs") != 0)
            set_attribute(node, word, value);
    }
    char *text = strtok_r(copy_of(example->inputs), ";", &rest);
    for (; text; text = strtok_r(NULL, ";", &rest)) {
        text += strspn(text, " ");
        sd_node_add_input(node, *text == '-' ? NULL : tensor(text));
    }
    ck_assert_msg(!failed(cx), "%s: %s", example->node, sd_message(cx));
    return node;
}

static sd_expr hide_unknown(void *data, sd_expr dim, enum dim_place place)
{
    (void)data;
    (void)place;
    return expr_flags(cx, dim) & HAS_HIDDEN ? SD_POISON : dim;
}

const char *result_text(sd_tensor output)
{
    output = tensor_map_dims(cx, output, hide_unknown, NULL);
    const char *text = sd_tensor_text(cx, output);
    size_t count = sd_tensor_value_count(output);
    for (size_t i = 0; i < count; i++) {
        double number;
        const char *value = sd_tensor_float(cx, output, i, &number)
                                ? format(cx, "%g", number)
                                : show(cx, sd_tensor_value(cx, output, i));
        text = format(cx, "%s%s%s%s", text, i ? ", " : " = [", value, i + 1 < count ? "" : "]");
    }
    return !strncmp(text, "float32 [", strlen("float32 [")) ? strchr(text, '[') : text;
}

static const char *with_conditions(const char *text, const char *word, sd_notes notes)
{
    for (size_t i = 0; i < sd_notes_count(notes); i++)
        if (!(sd_note_cond(sd_notes_at(notes, i))->flags & HAS_HIDDEN))
            text = format(cx, "%s; %s %s", text, word, sd_note_text(sd_notes_at(notes, i)));
    return text;
}

void check_node(const struct node_case *example)
{
    static const char impossible[] = "impossible: ";
    sd_symbol_at_least(cx, "z", 0);
    sd_node *node = build_node(example);
    bool inferred = sd_node_infer(node);
    if (!strncmp(example->result, impossible, strlen(impossible))) {
        assert_error(SD_ERR_IMPOSSIBLE, example->result + strlen(impossible));
    } else {
        ck_assert_msg(inferred, "%s: %s", example->node, sd_message(cx));
        const char *text = result_text(sd_node_output(node, 0));
        for (size_t i = 1; i < sd_node_output_count(node); i++)
            text = format(cx, "%s; %s", text, result_text(sd_node_output(node, i)));
        text = with_conditions(text, "requires", sd_node_notes(node, SD_REQUIRES));
        text = with_conditions(text, "assumes", sd_node_notes(node, SD_ASSUMES));
        ck_assert_msg(!strcmp(text, example->result), "%s on %s gives: %s", example->node,
                      example->inputs, text);
    }
    sd_node_free(node);
}
