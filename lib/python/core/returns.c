/* C values as Python values. All is copied, so that nothing points into a model or a node. */
#include "core.h"

#include <string.h>

static PyObject *handle_or_none(struct py_context *context, bool valid, enum py_kind kind,
                                union py_value value)
{
    return valid ? py_handle(context, kind, value) : Py_NewRef(Py_None);
}

PyObject *py_from_dim(struct py_context *context, sd_expr dim)
{
    return handle_or_none(context, dim != SD_POISON, DIM, (union py_value){.dim = dim});
}

PyObject *py_from_cond(struct py_context *context, sd_cond cond)
{
    return handle_or_none(context, cond != NULL, COND, (union py_value){.cond = cond});
}

PyObject *py_from_tensor(struct py_context *context, sd_tensor tensor)
{
    return handle_or_none(context, tensor != NULL, TENSOR, (union py_value){.tensor = tensor});
}

PyObject *py_from_reshape(struct py_context *context, sd_reshape reshape)
{
    return handle_or_none(context, reshape != NULL, RESHAPE, (union py_value){.reshape = reshape});
}

PyObject *py_from_model(struct py_context *context, sd_model *model)
{
    return handle_or_none(context, model != NULL, MODEL, (union py_value){.model = model});
}

PyObject *py_from_node(struct py_context *context, sd_node *node)
{
    return handle_or_none(context, node != NULL, NODE, (union py_value){.node = node});
}

PyObject *py_from_text(struct py_context *context, const char *text)
{
    (void)context;
    if (!text)
        return Py_NewRef(Py_None);
    return PyUnicode_DecodeUTF8(text, (Py_ssize_t)strlen(text), "surrogateescape");
}

PyObject *py_tuple(struct py_context *context, size_t count, const void *source,
                   PyObject *(*item)(struct py_context *, const void *, size_t))
{
    /* A list that grows never has an empty slot for gc.get_objects() to come upon. */
    PyObject *list = PyList_New(0);
    for (size_t i = 0; list && i < count; i++) {
        PyObject *next = item(context, source, i);
        if (!next || PyList_Append(list, next))
            Py_CLEAR(list);
        Py_XDECREF(next);
    }
    PyObject *tuple = list ? PyList_AsTuple(list) : NULL;
    Py_XDECREF(list);
    return tuple;
}

static PyObject *dim_at(struct py_context *context, const void *dims, size_t index)
{
    return py_from_dim(context, ((const sd_expr *)dims)[index]);
}

PyObject *py_from_shape(struct py_context *context, sd_shape shape)
{
    if (shape.rank == SD_NO_RANK)
        return Py_NewRef(Py_None);
    return py_tuple(context, (size_t)shape.rank, shape.dims, dim_at);
}

PyObject *py_from_note(struct py_context *context, sd_note note)
{
    if (!note)
        return Py_NewRef(Py_None);
    return Py_BuildValue(
        "NNNNiNNiN", py_from_text(context, sd_note_text(note)),
        py_from_text(context, sd_note_node(note)), py_from_text(context, sd_note_operator(note)),
        py_from_text(context, sd_note_tensor(note)), sd_note_axis(note),
        py_from_cond(context, sd_note_cond(note)), py_from_dim(context, sd_note_dim(note)),
        sd_note_verdict(note), py_from_dim(context, sd_note_bound(note)));
}

static PyObject *note_at(struct py_context *context, const void *notes, size_t index)
{
    return py_from_note(context, sd_notes_at(notes, index));
}

PyObject *py_from_notes(struct py_context *context, sd_notes notes)
{
    return py_tuple(context, sd_notes_count(notes), notes, note_at);
}

static PyObject *element_at(struct py_context *context, const void *tensor, size_t index)
{
    double real;
    if (sd_tensor_float(context->cx, tensor, index, &real))
        return PyFloat_FromDouble(real);
    return py_from_dim(context, sd_tensor_value(context->cx, tensor, index));
}

PyObject *py_from_description(struct py_context *context, sd_tensor tensor)
{
    return Py_BuildValue("iiNNN", sd_tensor_container(tensor), sd_tensor_dtype(tensor),
                         py_from_shape(context, sd_tensor_shape(tensor)),
                         py_tuple(context, sd_tensor_value_count(tensor), tensor, element_at),
                         py_from_tensor(context, sd_tensor_item(tensor)));
}
