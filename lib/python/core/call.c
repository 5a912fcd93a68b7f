/* The one way from Python into the library. */
#include "core.h"

#include <string.h>

enum { MAX_ARGUMENTS = 8 };

/* Raises what went wrong, if anything did, and leaves the context with no error. */
static bool raise_error(struct py_context *context)
{
    sd_error error = sd_status(context->cx);
    if (context->raised.type) {
        PyErr_Restore(context->raised.type, context->raised.value, context->raised.traceback);
        context->raised.type = NULL;
    } else if (!error) {
        return false;
    } else if (!PyErr_Occurred()) {
        PyObject *cause =
            Py_BuildValue("iN", error, py_from_text(context, sd_message(context->cx)));
        if (cause)
            PyErr_SetObject(py_failure, cause);
        Py_XDECREF(cause);
    }
    sd_clear_error(context->cx);
    return true;
}

/* A question has a scope of its own, as it may add facts. What a rule requires must outlast it. */
static PyObject *run(struct py_context *context, char first, py_body *body,
                     const union py_value *values)
{
    if (first == RULE_NODE)
        py_unload_facts(context, context->loaded.floor);
    if (first != FACTS)
        return body(context, values);
    if (!py_load_facts(context, values[0].facts) || !sd_push(context->cx))
        return NULL;
    PyObject *result = body(context, values);
    sd_pop(context->cx);
    return result;
}

PyObject *py_call(PyObject *const *arguments, Py_ssize_t count, const char *signature,
                  py_body *body)
{
    Py_ssize_t wanted = (Py_ssize_t)strlen(signature), done = 0;
    if (count != wanted + 1 || !Py_IS_TYPE(arguments[0], py_context_type))
        return PyErr_Format(PyExc_TypeError, "expected a context and %zd arguments", wanted);
    struct py_context *context = (struct py_context *)arguments[0];
    if (!py_enter(context))
        return NULL;

    union py_value values[MAX_ARGUMENTS] = {0};
    PyObject *kept[MAX_ARGUMENTS] = {0};
    while (done < wanted &&
           py_argument(context, signature[done], arguments[done + 1], &values[done], &kept[done]))
        done++;
    PyObject *result = done == wanted ? run(context, signature[0], body, values) : NULL;
    if (raise_error(context))
        Py_CLEAR(result);
    for (Py_ssize_t i = 0; i < wanted; i++)
        Py_XDECREF(kept[i]);
    py_leave(context);
    return result;
}
