/* What callers set: input dims, the shapes of whole inputs, and the elements of small ones. */
#include "infer/inference.h"

/* Makes room for settings, and outdates what was worked out from the old ones. */
static bool start_setting(struct inference *inf)
{
    if (!inf->settings)
        inf->settings =
            arena_zeroed(inf->cx, &inf->net->arena, inf->input_dims.count * sizeof *inf->settings);
    for (size_t i = 0; inf->has_named_dims && i < inf->input_dims.count; i++)
        inf->input_dims.at[i].named_dim = SD_POISON;
    inf->has_named_dims = false;
    inf->results.current = false;
    return inf->settings;
}

static bool is_size(sd_ctx *cx, sd_expr value)
{
    int64_t size;
    if (expr_range(cx, value, DECLARED_BOUNDS).high < 0 ||
        (expr_is_constant(cx, value) && !sd_to_int(cx, value, &size)))
        return fail(cx, SD_ERR_ARGUMENT, "a dim cannot be %s", show(cx, value));
    return true;
}

static struct feed *feed_for(struct inference *inf, value_id input)
{
    if (!feed_of(inf, input))
        (void)vec_push(inf->cx, &inf->feeds, (struct feed){input, NULL, unknown_tensor.shape});
    return feed_of(inf, input);
}

static const char *input_name(const struct inference *inf, value_id input)
{
    return printable(inf->cx, inf->net->values.at[input].name);
}

/* ---- Shapes ---- */

/* Lists the input dims again, with anonymous ones for an input that had no rank. */
static bool give_rank(struct inference *inf, value_id input, int rank)
{
    sd_ctx *cx = inf->cx;
    struct arena *arena = &inf->net->arena;
    const struct declaration *old = input_declaration(inf, input);
    size_t count = inf->input_dims.count, place = 0;
    struct declared_dim *dims = arena_zeroed(cx, arena, (size_t)rank * sizeof *dims);
    for (int axis = 0; dims && axis < rank; axis++)
        dims[axis].size = -1;
    struct declaration ranked = {SD_TENSOR, old ? old->dtype : SD_NO_DTYPE, rank, dims};
    const struct declaration *declared = arena_copy(cx, arena, &ranked, sizeof ranked);
    struct setting *settings = arena_zeroed(cx, arena, (count + (size_t)rank) * sizeof *settings);
    struct feed *feed = feed_for(inf, input);
    if (failed(cx))
        return false;
    const struct setting *earlier = inf->settings;
    feed->declared = declared;
    inf->settings = settings;
    if (!list_input_dims(inf))
        return false;
    for (size_t i = 0; i < inf->input_dims.count && place < count; i++)
        if (inf->input_dims.at[i].value != input)
            settings[i] = earlier[place++];
    return true;
}

/* A name takes the value, unless it has another from elsewhere: then this axis parts from it. */
static void set_axis_of_shape(struct inference *inf, const struct input_dim *dim, sd_expr value)
{
    struct setting *own = &inf->settings[dim - inf->input_dims.at],
                   *named = &inf->settings[dim->first];
    uint64_t binder = (uint64_t)dim->value << 32 | (uint32_t)dim->axis;
    bool binds = dim->name && (!named->by_name || named->binder == binder);
    if (binds)
        *named = (struct setting){value, named->by_axis, binder};
    bool agrees =
        dim->name ? named->by_name == value : value == sd_int(inf->cx, dim->declared->size);
    own->by_axis = agrees ? SD_POISON : value;
}

static bool set_shape(struct inference *inf, value_id input, sd_shape shape)
{
    const struct declaration *declared = input_declaration(inf, input);
    for (int axis = 0; axis < shape.rank; axis++)
        if (!is_size(inf->cx, shape.dims[axis]))
            return false;
    if (declared && declared->container != SD_TENSOR)
        return fail(inf->cx, SD_ERR_ARGUMENT, "input '%s' is not a tensor", input_name(inf, input));
    if (declared && declared->rank != SD_NO_RANK && declared->rank != shape.rank)
        return fail(inf->cx, SD_ERR_ARGUMENT, "input '%s' has rank %d, not %d",
                    input_name(inf, input), declared->rank, shape.rank);
    if (!start_setting(inf) ||
        ((!declared || declared->rank == SD_NO_RANK) && !give_rank(inf, input, shape.rank)))
        return false;
    const struct input_dim *first = find_input_axis(inf, input, 0);
    for (int axis = 0; first && axis < shape.rank; axis++)
        set_axis_of_shape(inf, first + axis, shape.dims[axis]);
    return !failed(inf->cx);
}

/* ---- Elements ---- */

/* How many numbers an input is declared to have, or -1 if that is not fixed. */
static int64_t declared_count(const struct declaration *declared)
{
    if (!declared || declared->container != SD_TENSOR || declared->rank == SD_NO_RANK ||
        !(dtype_is_integer(declared->dtype) || dtype_is_real(declared->dtype)))
        return -1;
    int64_t count = 1;
    for (int axis = 0; axis < declared->rank && count > 0; axis++) {
        int64_t size = declared->dims[axis].name.size ? -1 : declared->dims[axis].size;
        count = size < 1 || size > SD_MAX_VALUES || count > SD_MAX_VALUES ? -1 : count * size;
    }
    return count;
}

static bool set_elements(struct inference *inf, value_id input, sd_shape list)
{
    sd_ctx *cx = inf->cx;
    sd_dtype dtype = input_declaration(inf, input)->dtype;
    struct range type = dtype_range(cx, dtype_is_integer(dtype) ? dtype : SD_INT64);
    for (int i = 0; i < list.rank; i++) {
        struct range range = range_intersect(type, expr_range(cx, list.dims[i], DECLARED_BOUNDS));
        if (num_compare(range.low, range.high) > 0)
            return fail(cx, SD_ERR_ARGUMENT, "input '%s' is %s, and cannot hold %s",
                        input_name(inf, input), sd_dtype_name(dtype), show(cx, list.dims[i]));
    }
    list.dims = arena_copy(cx, &inf->net->arena, list.dims, (size_t)list.rank * sizeof(sd_expr));
    struct feed *feed = list.dims && start_setting(inf) ? feed_for(inf, input) : NULL;
    if (feed)
        feed->elements = list;
    return feed;
}

static bool set_one_element(struct inference *inf, value_id input, sd_expr value)
{
    if (declared_count(input_declaration(inf, input)) == 1)
        return set_elements(inf, input, SHAPE(value));
    return fail(inf->cx, SD_ERR_ARGUMENT,
                "input '%s' is not one number; give its shape as a list, such as [%s]",
                input_name(inf, input), show(inf->cx, value));
}

/* ---- What callers ask ---- */

bool set_input_dim(struct inference *inf, const char *dim, sd_expr value)
{
    bool by_axis;
    const struct input_dim *found = find_dim_by_text(inf, dim, &by_axis);
    value_id input = found ? 0 : find_input(inf, slice_of(dim));
    if (input)
        return set_one_element(inf, input, value);
    if (!is_size(inf->cx, value))
        return false;
    if (!found)
        reject_dim_name(inf, slice_of(dim));
    if (!found || !start_setting(inf))
        return false;
    struct setting *setting = &inf->settings[found - inf->input_dims.at];
    if (by_axis)
        setting->by_axis = value;
    else
        *setting = (struct setting){value, setting->by_axis};
    return true;
}

bool set_input_list(struct inference *inf, const char *name, sd_shape list)
{
    value_id input = find_input(inf, slice_of(name));
    if (!input)
        return fail(inf->cx, SD_ERR_ARGUMENT, "the model has no input '%s'",
                    sd_printable(inf->cx, name));
    const struct declaration *declared = input_declaration(inf, input);
    bool of_elements =
        declared_count(declared) == list.rank &&
        (declared->rank != list.rank || (list.rank == 1 && dtype_is_integer(declared->dtype)));
    return (of_elements ? set_elements : set_shape)(inf, input, list);
}
