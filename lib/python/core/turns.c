/* Threads take turns with a context. The lock is Python's, so that a wait can be interrupted. */
#include "core.h"

#include <pthread.h>

enum { MAX_DEPTH = 64 };

static PyObject *lock_factory;
static uint64_t fork_count;            /* between the first process and this one */
static unsigned long surviving_thread; /* the one that made the latest fork */

static void count_fork(void)
{
    fork_count++;
    surviving_thread = PyThread_get_thread_ident();
}

bool py_prepare_turns(void)
{
    PyObject *module = PyImport_ImportModule("_thread");
    lock_factory = module ? PyObject_GetAttrString(module, "allocate_lock") : NULL;
    Py_XDECREF(module);
    return lock_factory && (!pthread_atfork(NULL, NULL, count_fork) || PyErr_NoMemory());
}

void py_free_lock(struct py_context *context)
{
    Py_CLEAR(context->lock);
    Py_CLEAR(context->unlock);
}

bool py_renew_lock(struct py_context *context)
{
    PyObject *mutex = PyObject_CallNoArgs(lock_factory);
    PyObject *lock = mutex ? PyObject_GetAttrString(mutex, "acquire") : NULL;
    PyObject *unlock = lock ? PyObject_GetAttrString(mutex, "release") : NULL;
    bool renewed = unlock != NULL;
    /* Allocating may have let another thread do it first. */
    if (renewed && (!context->lock || context->fork_count != fork_count)) {
        py_free_lock(context);
        context->lock = Py_NewRef(lock);
        context->unlock = Py_NewRef(unlock);
        context->fork_count = fork_count;
    }
    Py_XDECREF(mutex);
    Py_XDECREF(lock);
    Py_XDECREF(unlock);
    return renewed;
}

/* The lock may be that of a thread that the child does not have. */
static bool adopt_after_fork(struct py_context *context)
{
    if (!context->depth)
        return py_renew_lock(context);
    if (context->thread != surviving_thread || context->fork_count + 1 != fork_count)
        return py_refuse(PyExc_RuntimeError,
                         "the process was forked while another thread was running a model or a "
                         "rule in this context");
    context->fork_count = fork_count;
    return true;
}

static bool call_method(PyObject *method)
{
    Py_INCREF(method);
    PyObject *result = PyObject_CallNoArgs(method);
    Py_DECREF(method);
    Py_XDECREF(result);
    return result != NULL;
}

bool py_is_free(const struct py_context *context)
{
    return !context->depth || (context->in_callback && context->fork_count == fork_count &&
                               context->thread == PyThread_get_thread_ident());
}

bool py_enter(struct py_context *context)
{
    unsigned long thread = PyThread_get_thread_ident();
    if (context->fork_count != fork_count && !adopt_after_fork(context))
        return false;
    if (!context->depth || context->thread != thread) {
        if (!call_method(context->lock))
            return false;
    } else if (!context->in_callback) {
        return py_refuse(PyExc_RuntimeError, "the context is in the middle of another call");
    } else if (context->depth == MAX_DEPTH) {
        return py_refuse(PyExc_RecursionError, "rules are nested too deeply");
    }
    context->depth++;
    context->thread = thread;
    context->in_callback = false;
    return true;
}

void py_leave(struct py_context *context)
{
    context->in_callback = --context->depth > 0;
    if (context->depth)
        return;
    py_free_dead(context);
    PyObject *type, *value, *traceback;
    PyErr_Fetch(&type, &value, &traceback);
    call_method(context->unlock); /* cannot fail: locking succeeded at this depth of recursion */
    PyErr_Restore(type, value, traceback);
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
