/* Makes the module's functions from the rows of functions.def. */
#include "core.h"

#define LIST(argument) (argument).list.count, (argument).list.at
#define PAIRS(keys, values) \
    Py_MIN((keys).list.count, (values).list.count), (keys).list.at, (values).list.at
#define INDEX(argument) ((size_t)(argument).integer)

#define py_from_object(context, object) (object)
#define py_from_none(context, succeeded) ((void)(succeeded), Py_NewRef(Py_None))
#define py_from_int(context, value) PyLong_FromLongLong((long long)(value))

#define DEFINE_ENTRY(name, signature, body)                                                      \
    static PyObject *call_##name(PyObject *module, PyObject *const *arguments, Py_ssize_t count) \
    {                                                                                            \
        (void)module;                                                                            \
        return py_call(arguments, count, signature, body);                                       \
    }

#define DEFINE_ROW(slow, name, signature, result, call)                              \
    static PyObject *run_##name(struct py_context *context, const union py_value *a) \
    {                                                                                \
        __attribute__((unused)) sd_ctx *cx = context->cx;                            \
        (void)a;                                                                     \
        if (slow)                                                                    \
            py_release(context);                                                     \
        __auto_type value = (call);                                                  \
        if (slow)                                                                    \
            py_resume(context);                                                      \
        return py_from_##result(context, value);                                     \
    }                                                                                \
    DEFINE_ENTRY(name, signature, run_##name)

#define QUICK(...) DEFINE_ROW(false, __VA_ARGS__)
#define SLOW(...) DEFINE_ROW(true, __VA_ARGS__)
#define OWN(name, signature) DEFINE_ENTRY(name, signature, py_##name)
#include "functions.def"

#define METHOD(name, ...) {#name, (PyCFunction)(void (*)(void))call_##name, METH_FASTCALL},
#define QUICK METHOD
#define SLOW METHOD
#define OWN METHOD
PyMethodDef py_functions[] = {
#include "functions.def"
    {0},
};
