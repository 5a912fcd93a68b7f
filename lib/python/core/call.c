/* The one way from Python into the library. */
#include "core.h"

#include <string.h>

enum { MAX_ARGUMENTS = 8, MAX_DEPTH = 64 };

static bool enter(struct py_context *context)
{
    unsigned long thread = PyThread_get_thread_ident();
    if (context->depth && (!context->in_callback || context->thread != thread)) {
        PyErr_SetString(PyExc_RuntimeError, "the context is in the middle of another call");
        return false;
    }
    if (context->depth == MAX_DEPTH) {
        PyErr_SetString(PyExc_RecursionError, "rules are nested too deeply");
        return false;
    }
    context->depth++;
    context->thread = thread;
    context->in_callback = false;
    return true;
}

static void leave(struct py_context *context)
{
    context->in_callback = --context->depth > 0;
    if (!context->depth)
        py_free_dead(context);
}

void py_release(struct py_context *context)
{
    context->released = PyEval_SaveThread();
}

void py_resume(struct py_context *context)
{
    PyEval_RestoreThread(context->released);
    context->released = NULL;
}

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

PyObject *py_call(PyObject *const *arguments, Py_ssize_t count, const char *signature,
                  py_body *body)
{
    Py_ssize_t wanted = (Py_ssize_t)strlen(signature), done = 0;
    if (count != wanted + 1 || !Py_IS_TYPE(arguments[0], py_context_type))
        return PyErr_Format(PyExc_TypeError, "expected a context and %zd arguments", wanted);
    struct py_context *context = (struct py_context *)arguments[0];
    if (!enter(context))
        return NULL;

    union py_value values[MAX_ARGUMENTS];
    PyObject *kept[MAX_ARGUMENTS] = {0};
    while (done < wanted &&
           py_argument(context, signature[done], arguments[done + 1], &values[done], &kept[done]))
        done++;
    PyObject *result = done == wanted ? body(context, values) : NULL;
    if (raise_error(context))
        Py_CLEAR(result);
    for (Py_ssize_t i = 0; i < wanted; i++)
        Py_XDECREF(kept[i]);
    leave(context);
    return result;
}
