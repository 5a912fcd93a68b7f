/* The bases of Python's Owned and Dim. Arithmetic is here, since a call through Python code would
 * cost ten times as much as the operation. Whatever is not the common case goes back to Python. */
#include "core.h"

#include <stddef.h>
#include <structmember.h>

/* Python code may put anything in either member, or nothing. */
struct py_owned {
    PyObject ob_base;
    PyObject *owner, *handle;
};

PyTypeObject *py_owned_type, *py_number_type;

static int visit_owned(struct py_owned *owned, visitproc visit, void *arg)
{
    Py_VISIT(Py_TYPE((PyObject *)owned));
    Py_VISIT(owned->owner);
    Py_VISIT(owned->handle);
    return 0;
}

static int clear_owned(struct py_owned *owned)
{
    Py_CLEAR(owned->owner);
    Py_CLEAR(owned->handle);
    return 0;
}

static void drop_owned(struct py_owned *owned)
{
    PyTypeObject *type = Py_TYPE((PyObject *)owned);
    PyObject_GC_UnTrack(owned);
    clear_owned(owned);
    PyObject_GC_Del(owned);
    Py_DECREF(type);
}

/* NULL unless `object` is a dim. */
static const struct py_handle *handle_of(PyObject *object)
{
    PyObject *held =
        PyObject_TypeCheck(object, py_number_type) ? ((struct py_owned *)object)->handle : NULL;
    const struct py_handle *handle = (struct py_handle *)held;
    return held && Py_IS_TYPE(held, py_handle_type) && handle->kind == DIM ? handle : NULL;
}

/* Poison unless `object` is a dim of that context, or an int of 64 bits. */
static sd_expr operand_of(struct py_context *context, PyObject *object)
{
    if (PyLong_CheckExact(object)) {
        int overflow;
        int64_t value = PyLong_AsLongLongAndOverflow(object, &overflow);
        return overflow ? SD_POISON : sd_int(context->cx, value);
    }
    const struct py_handle *handle = handle_of(object);
    return handle && handle->context == context ? handle->value.dim : SD_POISON;
}

typedef sd_expr operation(sd_ctx *, sd_expr, sd_expr);

/* Runs no Python code, so no other thread can start a call meanwhile. Poison, with no error left
 * behind, if it is not that simple. */
static sd_expr try_at_once(struct py_context *context, operation *operate, PyObject *left,
                           PyObject *right)
{
    if (!py_is_free(context))
        return SD_POISON;
    sd_expr a = operand_of(context, left), b = operand_of(context, right);
    sd_expr result = a != SD_POISON && b != SD_POISON ? operate(context->cx, a, b) : SD_POISON;
    if (result == SD_POISON)
        sd_clear_error(context->cx);
    return result;
}

/* A dim of the class and the owner of `like`. */
static PyObject *new_dim(PyObject *like, struct py_context *context, sd_expr dim)
{
    PyObject *handle = py_from_dim(context, dim);
    struct py_owned *owned =
        handle ? (struct py_owned *)PyType_GenericAlloc(Py_TYPE(like), 0) : NULL;
    if (!owned) {
        Py_XDECREF(handle);
        return NULL;
    }
    owned->owner = Py_XNewRef(((struct py_owned *)like)->owner);
    owned->handle = handle;
    return (PyObject *)owned;
}

static PyObject *apply(const char *name, operation *operate, PyObject *left, PyObject *right)
{
    PyObject *self = PyObject_TypeCheck(left, py_number_type) ? left : right;
    const struct py_handle *handle = handle_of(self);
    sd_expr result = handle ? try_at_once(handle->context, operate, left, right) : SD_POISON;
    if (result == SD_POISON)
        return PyObject_CallMethod(self, "_operate", "sOO", name, left, right);
    return new_dim(self, handle->context, result);
}

#define DEFINE_OPERATOR(name)                                         \
    static PyObject *operator_##name(PyObject *left, PyObject *right) \
    {                                                                 \
        return apply(#name, sd_##name, left, right);                  \
    }

DEFINE_OPERATOR(add)
DEFINE_OPERATOR(sub)
DEFINE_OPERATOR(mul)
DEFINE_OPERATOR(floordiv)
DEFINE_OPERATOR(mod)

bool py_make_operators(void)
{
    static PyMemberDef members[] = {{"_context", T_OBJECT_EX, offsetof(struct py_owned, owner)},
                                    {"_handle", T_OBJECT_EX, offsetof(struct py_owned, handle)},
                                    {0}};
    PyType_Slot owned[] = {{Py_tp_members, members},
                           {Py_tp_traverse, visit_owned},
                           {Py_tp_clear, clear_owned},
                           {Py_tp_dealloc, drop_owned},
                           {0}};
    PyType_Slot number[] = {
        {Py_nb_add, operator_add},       {Py_nb_subtract, operator_sub},
        {Py_nb_multiply, operator_mul},  {Py_nb_floor_divide, operator_floordiv},
        {Py_nb_remainder, operator_mod}, {0}};
    unsigned flags = Py_TPFLAGS_DEFAULT | Py_TPFLAGS_IMMUTABLETYPE | Py_TPFLAGS_BASETYPE;
    PyType_Spec base = {"symdim._core.Owned", sizeof(struct py_owned), 0,
                        flags | Py_TPFLAGS_HAVE_GC, owned};
    PyType_Spec derived = {"symdim._core.Number", 0, 0, flags, number};
    py_owned_type = (PyTypeObject *)PyType_FromSpec(&base);
    if (py_owned_type)
        py_number_type =
            (PyTypeObject *)PyType_FromSpecWithBases(&derived, (PyObject *)py_owned_type);
    return py_number_type != NULL;
}
