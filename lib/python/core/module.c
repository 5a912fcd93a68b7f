/* The module, its contexts and its handles. Neither holds an object that could lead back to it, so
 * there are no cycles to collect. */
#include "core.h"

PyTypeObject *py_context_type, *py_handle_type;
PyObject *py_failure;

static void free_object(void *object)
{
    PyTypeObject *type = Py_TYPE((PyObject *)object);
    PyObject_Free(object);
    Py_DECREF(type);
}

static PyObject *new_context(PyTypeObject *type, PyObject *arguments, PyObject *keywords)
{
    (void)arguments;
    (void)keywords;
    struct py_context *context = (struct py_context *)PyType_GenericAlloc(type, 0);
    if (context && !py_renew_lock(context))
        Py_CLEAR(context);
    if (context)
        context->cx = sd_ctx_new(); /* if it is NULL, each call reports that memory ran out */
    return (PyObject *)context;
}

static void drop_context(struct py_context *context)
{
    sd_ctx_free(context->cx);
    py_free_rules(context);
    py_free_lock(context);
    PyMem_Free(context->loaded.keys);
    free_object(context);
}

static void free_value(enum py_kind kind, union py_value value)
{
    if (kind == MODEL)
        sd_model_free(value.model);
    else if (kind == NODE)
        sd_node_free(value.node);
    else if (kind == EVALUATOR)
        py_free_evaluator(value.evaluator);
}

PyObject *py_handle(struct py_context *context, enum py_kind kind, union py_value value)
{
    struct py_handle *handle = (struct py_handle *)PyType_GenericAlloc(py_handle_type, 0);
    if (!handle) {
        free_value(kind, value);
        return NULL;
    }
    handle->context = (struct py_context *)Py_NewRef((PyObject *)context);
    handle->kind = kind;
    handle->value = value;
    handle->serial = ++context->handle_count;
    handle->rule = kind == MODEL ? 0 : context->rule;
    return (PyObject *)handle;
}

static void free_handle(struct py_handle *handle)
{
    free_value(handle->kind, handle->value);
    Py_XDECREF(handle->keeps);
    Py_DECREF(handle->context);
    free_object(handle);
}

static void drop_handle(struct py_handle *handle)
{
    struct py_context *context = handle->context;
    if (context->depth && (handle->kind == MODEL || handle->kind == NODE)) {
        handle->next_dead = context->dead;
        context->dead = handle;
    } else {
        free_handle(handle);
    }
}

void py_free_dead(struct py_context *context)
{
    while (context->dead) {
        struct py_handle *handle = context->dead;
        context->dead = handle->next_dead;
        free_handle(handle);
    }
}

static PyTypeObject *new_type(const char *name, int size, unsigned flags, PyType_Slot *slots)
{
    flags |= Py_TPFLAGS_DEFAULT | Py_TPFLAGS_IMMUTABLETYPE;
    return (PyTypeObject *)PyType_FromSpec(&(PyType_Spec){name, size, 0, flags, slots});
}

static bool make_types(void)
{
    PyType_Slot context[] = {{Py_tp_new, new_context}, {Py_tp_dealloc, drop_context}, {0}};
    PyType_Slot handle[] = {{Py_tp_dealloc, drop_handle}, {0}};
    py_context_type = new_type("symdim._core.Context", sizeof(struct py_context), 0, context);
    if (!py_context_type)
        return false;
    py_handle_type = new_type("symdim._core.Handle", sizeof(struct py_handle),
                              Py_TPFLAGS_DISALLOW_INSTANTIATION, handle);
    if (!py_handle_type)
        return false;
    if (!py_make_operators() || !py_prepare_turns())
        return false;
    py_failure = PyErr_NewException("symdim._core.Failure", NULL, NULL);
    return py_failure != NULL;
}

PyMODINIT_FUNC PyInit__core(void);

PyMODINIT_FUNC PyInit__core(void)
{
    static PyModuleDef definition = {PyModuleDef_HEAD_INIT, "symdim._core", NULL, -1, py_functions};
    PyObject *module = py_failure || make_types() ? PyModule_Create(&definition) : NULL;
    if (module &&
        (PyModule_AddType(module, py_context_type) || PyModule_AddType(module, py_handle_type) ||
         PyModule_AddType(module, py_owned_type) || PyModule_AddType(module, py_number_type) ||
         PyModule_AddObjectRef(module, "Failure", py_failure) ||
         PyModule_AddStringConstant(module, "VERSION", sd_version())))
        Py_CLEAR(module);
    return module;
}
