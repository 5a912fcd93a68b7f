/* The results of `symdim reshape`, as text and as JSON. */
#include "reshape_step.h"

/* Axis numbers as dims, so that they print like any shape. */
struct axes {
    int count;
    sd_expr numbers[SD_MAX_RANK];
};

enum { ANY_GROUP = -1 };

static sd_shape input_axes(sd_ctx *cx, const struct step *step, int group, struct axes *axes)
{
    axes->count = 0;
    for (int i = 0; i < sd_reshape_input(cx, step->reshape).rank; i++)
        if (group == ANY_GROUP || step->input_groups[step->order[i]] == group)
            axes->numbers[axes->count++] = sd_int(cx, step->order[i]);
    return (sd_shape){axes->count, axes->numbers};
}

static sd_shape output_axes(sd_ctx *cx, const struct step *step, int group, struct axes *axes)
{
    axes->count = 0;
    for (int axis = 0; axis < sd_reshape_output(cx, step->reshape).rank; axis++)
        if (step->output_groups[axis] == group)
            axes->numbers[axes->count++] = sd_int(cx, axis);
    return (sd_shape){axes->count, axes->numbers};
}

/* ---- Text ---- */

static const char *text_of(sd_ctx *cx, sd_shape shape)
{
    return or_unknown(sd_shape_text(cx, shape));
}

static void print_groups(sd_ctx *cx, const struct step *step)
{
    struct axes inputs, outputs;
    for (int group = 0; group < step->group_count; group++)
        printf("axes %s -> %s\n", text_of(cx, input_axes(cx, step, group, &inputs)),
               text_of(cx, output_axes(cx, step, group, &outputs)));
    if (step->in_place == sd_parse_cond(cx, "True"))
        puts("in place");
    else if (step->in_place == sd_parse_cond(cx, "False"))
        puts("not in place");
    else
        printf("in place if %s\n", or_unknown(sd_cond_text(cx, step->in_place)));
}

static void print_translation(sd_ctx *cx, const struct step *step)
{
    if (step->translation.rank == SD_NO_RANK) {
        printf("no constant %s spec was found\n", sd_dialect_name(step->target));
        return;
    }
    printf("as %s %s", sd_dialect_name(step->target), text_of(cx, step->translation));
    struct axes order;
    if (step->target == SD_DIALECT_NGRAPH)
        printf(" in the order %s", text_of(cx, input_axes(cx, step, ANY_GROUP, &order)));
    putchar('\n');
}

void print_step(sd_ctx *cx, const struct step *step)
{
    sd_shape output = sd_reshape_output(cx, step->reshape);
    puts(text_of(cx, output));
    for (size_t i = 0; i < step->cond_count; i++)
        printf("requires %s\n", or_unknown(sd_cond_text(cx, step->conds[i])));
    if (step->has_gradient)
        printf("old_shape %s\ngradient %s -> %s\n",
               text_of(cx, sd_reshape_input(cx, step->reshape)), text_of(cx, output),
               text_of(cx, step->gradient));
    if (step->has_indices)
        printf("input %s is output %s\noutput %s is input %s\n", text_of(cx, step->input_index),
               text_of(cx, step->to_output), text_of(cx, step->output_index),
               text_of(cx, step->to_input));
    if (step->in_place)
        print_groups(cx, step);
    if (step->has_translation)
        print_translation(cx, step);
}

/* ---- JSON ---- */

static void put_shape(struct json *json, const char *key, sd_shape shape)
{
    json_key(json, key);
    json_shape(json, shape);
}

/* Puts the last step's shape, and the conditions of all. */
static void put_result(struct json *json, const struct step *steps, size_t count)
{
    put_shape(json, "shape", sd_reshape_output(json->cx, steps[count - 1].reshape));
    json_key(json, "requires");
    json_open(json, '[');
    for (const struct step *step = steps; step != steps + count; step++)
        for (size_t i = 0; i < step->cond_count; i++)
            json_string(json, sd_cond_text(json->cx, step->conds[i]));
    json_close(json, ']');
}

static void put_pair(struct json *json, sd_shape input, sd_shape output)
{
    json_open(json, '{');
    put_shape(json, "input", input);
    put_shape(json, "output", output);
    json_close(json, '}');
}

static void put_groups(struct json *json, const struct step *step)
{
    sd_ctx *cx = json->cx;
    struct axes inputs, outputs;
    json_key(json, "groups");
    json_open(json, '[');
    for (int group = 0; group < step->group_count; group++)
        put_pair(json, input_axes(cx, step, group, &inputs),
                 output_axes(cx, step, group, &outputs));
    json_close(json, ']');
    json_key(json, "in_place");
    if (step->in_place == sd_parse_cond(cx, "True"))
        json_literal(json, "true");
    else if (step->in_place == sd_parse_cond(cx, "False"))
        json_literal(json, "false");
    else
        json_string(json, sd_cond_text(cx, step->in_place));
}

static void put_step(struct json *json, const struct step *step)
{
    struct axes order;
    json_open(json, '{');
    put_shape(json, "old_shape", sd_reshape_input(json->cx, step->reshape));
    put_shape(json, "order", input_axes(json->cx, step, ANY_GROUP, &order));
    put_result(json, step, 1);
    if (step->has_gradient)
        put_shape(json, "gradient", step->gradient);
    if (step->has_indices) {
        json_key(json, "forward");
        put_pair(json, step->input_index, step->to_output);
        json_key(json, "backward");
        put_pair(json, step->to_input, step->output_index);
    }
    if (step->in_place)
        put_groups(json, step);
    if (step->has_translation) {
        json_key(json, "to");
        json_string(json, sd_dialect_name(step->target));
        put_shape(json, "spec", step->translation);
    }
    json_close(json, '}');
}

void print_steps_as_json(sd_ctx *cx, const struct step *steps, size_t count)
{
    struct json json = {cx};
    json_open(&json, '{');
    put_result(&json, steps, count);
    json_key(&json, "steps");
    json_open(&json, '[');
    for (size_t i = 0; i < count; i++) {
        json_line(&json);
        put_step(&json, &steps[i]);
    }
    json_close(&json, ']');
    json_close(&json, '}');
    putchar('\n');
}
