/* The functions that take more than one line to call, mostly since they answer through pointers. */
#include "core.h"

#include <limits.h>

/* Zeroed memory for a list, or NULL with an error in the context. */
static void *new_list(struct py_context *context, size_t count, size_t size)
{
    void *list = PyMem_Calloc(count, size);
    if (!list)
        sd_fail(context->cx, SD_ERR_MEMORY, "out of memory");
    return list;
}

static PyObject *int_at(struct py_context *context, const void *list, size_t index)
{
    (void)context;
    return PyLong_FromLong(((const int *)list)[index]);
}

static PyObject *int64_at(struct py_context *context, const void *list, size_t index)
{
    (void)context;
    return PyLong_FromLongLong(((const int64_t *)list)[index]);
}

static PyObject *float_at(struct py_context *context, const void *list, size_t index)
{
    (void)context;
    return PyFloat_FromDouble(((const float *)list)[index]);
}

static PyObject *cond_at(struct py_context *context, const void *list, size_t index)
{
    return py_from_cond(context, ((const sd_cond *)list)[index]);
}

/* Frees `dims`. */
static PyObject *from_dims(struct py_context *context, size_t count, sd_expr *dims)
{
    PyObject *tuple = py_from_shape(context, (sd_shape){dims ? (int)count : 0, dims});
    PyMem_Free(dims);
    return tuple;
}

static PyObject *from_axes(struct py_context *context, sd_shape shape, const int *axes)
{
    return py_tuple(context, shape.rank < 0 ? 0 : (size_t)shape.rank, axes, int_at);
}

/* ---- Dims and conditions ---- */

PyObject *py_to_int(struct py_context *context, const union py_value *in)
{
    int64_t value;
    return sd_to_int(context->cx, in[0].dim, &value) ? PyLong_FromLongLong(value)
                                                     : Py_NewRef(Py_None);
}

PyObject *py_symbols(struct py_context *context, const union py_value *in)
{
    size_t count = sd_symbols(context->cx, in[0].dim, NULL, 0);
    sd_expr *symbols = new_list(context, count, sizeof *symbols);
    sd_symbols(context->cx, in[0].dim, symbols, count);
    return from_dims(context, count, symbols);
}

PyObject *py_bounds(struct py_context *context, const union py_value *in)
{
    sd_expr sides[2] = {SD_POISON, SD_POISON};
    sd_bounds(context->cx, in[1].dim, &sides[0], &sides[1]);
    return py_from_shape(context, (sd_shape){2, sides});
}

PyObject *py_cond_symbols(struct py_context *context, const union py_value *in)
{
    size_t count = sd_cond_symbols(context->cx, in[0].cond, NULL, 0);
    sd_expr *symbols = new_list(context, count, sizeof *symbols);
    sd_cond_symbols(context->cx, in[0].cond, symbols, count);
    return from_dims(context, count, symbols);
}

PyObject *py_cond_evaluate(struct py_context *context, const union py_value *in)
{
    bool holds = false;
    sd_cond_evaluate(context->cx, in[0].cond, Py_MIN(in[1].list.count, in[2].list.count),
                     in[1].list.at, in[2].list.at, &holds);
    return PyBool_FromLong(holds);
}

/* ---- Reshapes ---- */

PyObject *py_reshape_in_order(struct py_context *context, const union py_value *in)
{
    const int64_t *axes = in[2].list.at;
    int order[SD_MAX_RANK];
    if (in[2].list.count != (size_t)in[1].shape.rank || in[2].list.count > SD_MAX_RANK) {
        sd_fail(context->cx, SD_ERR_ARGUMENT, "the order must name each axis of the input once");
        return NULL;
    }
    for (size_t i = 0; i < in[2].list.count; i++)
        order[i] = (int)Py_MAX(INT_MIN, Py_MIN(axes[i], INT_MAX));
    return py_from_reshape(context,
                           sd_reshape_in_order(context->cx, in[1].shape, order, in[3].shape));
}

PyObject *py_reshape_conditions(struct py_context *context, const union py_value *in)
{
    size_t count = sd_reshape_conditions(context->cx, in[1].reshape, NULL, 0);
    sd_cond *conds = new_list(context, count, sizeof(sd_cond));
    count = sd_reshape_conditions(context->cx, in[1].reshape, conds, count);
    PyObject *tuple = py_tuple(context, count, conds, cond_at);
    PyMem_Free((void *)conds);
    return tuple;
}

PyObject *py_reshape_order(struct py_context *context, const union py_value *in)
{
    int order[SD_MAX_RANK];
    sd_reshape_order(context->cx, in[1].reshape, order);
    return from_axes(context, sd_reshape_input(context->cx, in[1].reshape), order);
}

PyObject *py_reshape_groups(struct py_context *context, const union py_value *in)
{
    int inputs[SD_MAX_RANK], outputs[SD_MAX_RANK];
    int count = sd_reshape_groups(context->cx, in[1].reshape, inputs, outputs);
    return Py_BuildValue(
        "iNN", count, from_axes(context, sd_reshape_input(context->cx, in[1].reshape), inputs),
        from_axes(context, sd_reshape_output(context->cx, in[1].reshape), outputs));
}

/* ---- Nodes and models ---- */

PyObject *py_node_ints(struct py_context *context, const union py_value *in)
{
    size_t count;
    const int64_t *list = sd_node_ints(in[0].node, in[1].text, &count);
    return list ? py_tuple(context, count, list, int64_at) : Py_NewRef(Py_None);
}

PyObject *py_node_floats(struct py_context *context, const union py_value *in)
{
    size_t count;
    const float *list = sd_node_floats(in[0].node, in[1].text, &count);
    return list ? py_tuple(context, count, list, float_at) : Py_NewRef(Py_None);
}

PyObject *py_model_from_bytes(struct py_context *context, const union py_value *in)
{
    PyObject *bytes = in[0].object;
    PyObject *model =
        py_from_model(context, sd_model_from_bytes(context->cx, PyBytes_AsString(bytes),
                                                   (size_t)PyBytes_Size(bytes)));
    if (model && model != Py_None)
        ((struct py_handle *)model)->keeps = Py_NewRef(bytes);
    return model;
}

PyObject *py_model_output(struct py_context *context, const union py_value *in)
{
    (void)context;
    size_t index = 0;
    sd_model_output(in[0].model, (size_t)in[1].integer, &index);
    return PyLong_FromSize_t(index);
}

PyObject *py_model_find(struct py_context *context, const union py_value *in)
{
    (void)context;
    size_t index = 0;
    sd_model_find(in[0].model, in[1].text, &index);
    return PyLong_FromSize_t(index);
}

PyObject *py_model_symbols(struct py_context *context, const union py_value *in)
{
    size_t count = sd_model_symbols(in[0].model, NULL, 0);
    sd_expr *symbols = new_list(context, count, sizeof *symbols);
    sd_model_symbols(in[0].model, symbols, count);
    return from_dims(context, count, symbols);
}

struct room {
    struct py_context *context;
    PyObject *bytes;
};

static void *reserve_bytes(size_t size, void *data)
{
    struct room *room = data;
    py_resume(room->context);
    room->bytes = size <= PY_SSIZE_T_MAX ? PyBytes_FromStringAndSize(NULL, (Py_ssize_t)size) : NULL;
    void *start = room->bytes ? PyBytes_AsString(room->bytes) : NULL;
    PyErr_Clear(); /* the library reports that memory ran out */
    py_release(room->context);
    return start;
}

PyObject *py_model_to_bytes(struct py_context *context, const union py_value *in)
{
    struct room room = {context};
    py_release(context);
    sd_model_serialize(in[1].model, (unsigned)in[2].small, reserve_bytes, &room);
    py_resume(context);
    return room.bytes;
}
