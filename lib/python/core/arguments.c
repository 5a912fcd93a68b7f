/* Python values as C values. The letters of a signature are those of enum py_kind, and:
 *
 *   i  int              l  int64_t            s  text, from str or bytes    b  bytes
 *   o  any object       S  shape, or None     D  dims, with None for poison
 *   L  int64_t list     F  float list         G  double list             T  any tuple
 *   u  dim, or None for poison
 *
 * A list is a tuple. None also stands for the NULL tensor, and for no facts. */
#include "core.h"

#include <limits.h>

bool py_refuse(PyObject *type, const char *message)
{
    PyErr_SetString(type, message);
    return false;
}

bool py_in_reach(const struct py_handle *handle)
{
    enum py_kind kind = handle->kind;
    if (kind == MODEL && handle->rule != handle->context->rule)
        return py_refuse(PyExc_RuntimeError, "a rule cannot use a model of its own context");
    if ((kind == NODE || kind == RULE_NODE) && handle->rule != handle->context->rule)
        return py_refuse(PyExc_RuntimeError,
                         "a node can be used only by its rule, while that runs");
    return true;
}

static bool to_handle(struct py_context *context, char kind, PyObject *object, union py_value *out)
{
    const struct py_handle *handle = (struct py_handle *)object;
    if (!Py_IS_TYPE(object, py_handle_type) || handle->kind != (enum py_kind)kind)
        return py_refuse(PyExc_TypeError, "not a handle of the right kind");
    if (handle->context != context)
        return py_refuse(PyExc_ValueError, "the handle belongs to another context");
    *out = kind == FACTS ? (union py_value){.facts = handle} : handle->value;
    return py_in_reach(handle);
}

static bool to_integer(PyObject *object, int64_t low, int64_t high, int64_t *out)
{
    if (!PyLong_Check(object))
        return py_refuse(PyExc_TypeError, "expected an int");
    int overflow;
    *out = PyLong_AsLongLongAndOverflow(object, &overflow);
    return (!overflow && low <= *out && *out <= high) ||
           py_refuse(PyExc_OverflowError, "the int is out of range");
}

static bool to_text(PyObject *object, const char **out, PyObject **keep)
{
    if (PyUnicode_Check(object))
        object = *keep = PyUnicode_AsEncodedString(object, "utf-8", "surrogateescape");
    else if (!PyBytes_Check(object))
        return py_refuse(PyExc_TypeError, "expected a str");
    return object && !PyBytes_AsStringAndSize(object, (char **)out, NULL); /* refuses a NUL */
}

static bool store_item(struct py_context *context, char letter, PyObject *item, void *list,
                       Py_ssize_t index)
{
    if (letter == 'L')
        return to_integer(item, INT64_MIN, INT64_MAX, (int64_t *)list + index);
    if (letter == 'D') {
        union py_value value = {.dim = SD_POISON};
        if (item != Py_None && !to_handle(context, DIM, item, &value))
            return false;
        ((sd_expr *)list)[index] = value.dim;
    } else if (!PyFloat_Check(item)) {
        return py_refuse(PyExc_TypeError, "expected a float");
    } else if (letter == 'F') {
        ((float *)list)[index] = (float)PyFloat_AsDouble(item);
    } else {
        ((double *)list)[index] = PyFloat_AsDouble(item);
    }
    return true;
}

static bool to_list(struct py_context *context, char letter, PyObject *object, union py_value *out,
                    PyObject **keep)
{
    if (!PyTuple_Check(object) || PyTuple_Size(object) > INT_MAX)
        return py_refuse(PyExc_TypeError, "expected a tuple");
    Py_ssize_t count = PyTuple_Size(object);
    *keep = PyByteArray_FromStringAndSize(NULL, (count + 1) * (Py_ssize_t)sizeof(int64_t));
    if (!*keep)
        return false;
    void *list = PyByteArray_AsString(*keep);
    for (Py_ssize_t i = 0; i < count; i++)
        if (!store_item(context, letter, PyTuple_GetItem(object, i), list, i))
            return false;
    out->list.count = (size_t)count;
    out->list.at = list;
    return true;
}

static bool to_shape(struct py_context *context, PyObject *object, sd_shape *out, PyObject **keep)
{
    union py_value dims;
    if (object == Py_None)
        *out = (sd_shape){SD_NO_RANK, NULL};
    else if (to_list(context, 'D', object, &dims, keep))
        *out = (sd_shape){(int)dims.list.count, dims.list.at};
    else
        return false;
    return true;
}

bool py_argument(struct py_context *context, char letter, PyObject *object, union py_value *out,
                 PyObject **keep)
{
    int64_t integer = 0;
    bool fits;
    switch (letter) {
    case 'i':
        fits = to_integer(object, INT_MIN, INT_MAX, &integer);
        out->small = (int)integer;
        return fits;
    case 'l':
        return to_integer(object, INT64_MIN, INT64_MAX, &out->integer);
    case 's':
        return to_text(object, &out->text, keep);
    case 'b':
    case 'o':
        out->object = object;
        return letter == 'o' || PyBytes_CheckExact(object) ||
               py_refuse(PyExc_TypeError, "expected bytes");
    case 'T':
        out->object = object;
        return PyTuple_Check(object) || py_refuse(PyExc_TypeError, "expected a tuple");
    case 'S':
        return to_shape(context, object, &out->shape, keep);
    case 'D':
    case 'L':
    case 'F':
    case 'G':
        return to_list(context, letter, object, out, keep);
    case 'u':
        out->dim = SD_POISON;
        return object == Py_None || to_handle(context, DIM, object, out);
    case FACTS:
    case TENSOR:
        *out = letter == FACTS ? (union py_value){.facts = NULL} : (union py_value){.tensor = NULL};
        return object == Py_None || to_handle(context, letter, object, out);
    default:
        return to_handle(context, letter, object, out);
    }
}
