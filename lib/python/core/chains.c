/* The functions that take chains, which are tuples of reshapes. */
#include "core.h"

struct chain {
    size_t count;
    sd_reshape *steps; /* for the caller to free; NULL if an exception is set */
};

static struct chain chain_of(struct py_context *context, PyObject *tuple)
{
    size_t count = (size_t)PyTuple_Size(tuple);
    sd_reshape *steps = (sd_reshape *)PyMem_Calloc(count + 1, sizeof(sd_reshape));
    if (!steps)
        PyErr_NoMemory();
    for (size_t i = 0; steps && i < count; i++) {
        union py_value step;
        if (!py_argument(context, 'p', PyTuple_GetItem(tuple, (Py_ssize_t)i), &step, NULL)) {
            PyMem_Free((void *)steps);
            return (struct chain){0};
        }
        steps[i] = step.reshape;
    }
    return (struct chain){count, steps};
}

PyObject *py_chain_index(struct py_context *context, const union py_value *in)
{
    struct chain chain = chain_of(context, in[1].object);
    if (!chain.steps)
        return NULL;
    sd_shape index = (in[3].small ? sd_chain_input_index : sd_chain_output_index)(
        context->cx, chain.count, chain.steps, in[2].shape);
    PyMem_Free((void *)chain.steps);
    return py_from_shape(context, index);
}

/* The verdict, and if that is SD_REFUTED the values of the dims in the last argument. */
PyObject *py_chain_same(struct py_context *context, const union py_value *in)
{
    struct chain chain = chain_of(context, in[1].object), other = {0};
    if (chain.steps)
        other = chain_of(context, in[2].object);
    sd_verdict verdict = SD_UNKNOWN;
    if (other.steps)
        verdict = sd_chain_same(context->cx, chain.count, chain.steps, other.count, other.steps);
    bool converted = other.steps;
    PyMem_Free((void *)chain.steps);
    PyMem_Free((void *)other.steps);
    if (!converted)
        return NULL;
    const sd_expr *dims = in[3].list.at;
    PyObject *values = PyList_New(0);
    for (size_t i = 0; values && verdict == SD_REFUTED && i < in[3].list.count; i++) {
        PyObject *value = py_from_dim(context, sd_counterexample(context->cx, dims[i]));
        if (!value || PyList_Append(values, value))
            Py_CLEAR(values);
        Py_XDECREF(value);
    }
    return Py_BuildValue("iN", verdict, values);
}
