/* symdim._core: the C API as Python functions, each with a context as its first argument.
 *
 * All that keeps the interpreter from crashing is here, so the Python layer cannot get it wrong:
 * - Python code cannot make, change or subclass a handle, and each keeps its context alive.
 * - Arguments are immutable built-in values, so reading them runs no Python code.
 * - A context serves one call at a time. Only that call's own callbacks may enter it again.
 * - A model or node is out of reach while the library works on it, and is freed only between calls.
 */
#ifndef PYTHON_CORE_H
#define PYTHON_CORE_H

#define PY_SSIZE_T_CLEAN
#define Py_LIMITED_API 0x030A0000 /* pyproject.toml names the same version */
#include <Python.h>

#include <symdim/symdim.h>

/* The headers of 3.12 and later let these return a constant without a reference, whatever the
 * Py_LIMITED_API. An older interpreter then frees the constant. */
#undef Py_RETURN_NONE
#undef Py_RETURN_TRUE
#undef Py_RETURN_FALSE
#undef Py_RETURN_NOTIMPLEMENTED
#undef Py_RETURN_RICHCOMPARE

/* The facts that Python has put into a context. */
struct py_loaded {
    uint64_t *keys; /* one for each scope */
    size_t count, capacity;
    size_t floor;    /* how many of those lie below scopes of the library's */
    uint64_t serial; /* of a set that they are known to be, or 0 */
};

struct py_context {
    PyObject ob_base;
    sd_ctx *cx;
    struct py_loaded loaded;
    uint64_t handle_count;

    PyObject *lock, *unlock; /* the methods of a lock, which the outermost call holds */
    uint64_t fork_count;     /* tells the process that it was made in */
    unsigned depth;          /* how many calls are under way */
    unsigned long thread;    /* whose they are */
    bool in_callback;        /* the innermost one is waiting for Python code */
    PyThreadState *released; /* set while it runs without the interpreter's lock */
    struct py_handle *dead;  /* handles dropped meanwhile */

    struct py_rule *rules;
    uint64_t rule, rule_count; /* the serial number of the running rule, or 0, and the last given */
    struct {
        PyObject *type, *value, *traceback;
    } raised; /* by a rule, and waiting for the library to return */
};

/* A handle's kind is also its letter in a signature. */
enum py_kind {
    DIM = 'd',
    COND = 'c',
    FACTS = 'A',
    TENSOR = 't',
    RESHAPE = 'p',
    MODEL = 'm',
    EVALUATOR = 'e',
    NODE = 'n',
    RULE_NODE = 'r'
};

union py_value {
    int small;
    int64_t integer;
    const char *text;
    PyObject *object;
    sd_expr dim;
    sd_cond cond;
    const struct py_handle *facts; /* NULL for none */
    sd_tensor tensor;
    sd_reshape reshape;
    sd_model *model;
    sd_node *node;
    struct py_evaluator *evaluator;
    sd_shape shape;
    struct {
        size_t count;
        const void *at;
    } list;
};

struct py_handle {
    PyObject ob_base;
    struct py_context *context;
    enum py_kind kind;
    union py_value value;
    uint64_t rule;   /* a model or node may be used only while the context's `rule` is this */
    uint64_t serial; /* from 1, within its context */
    PyObject *keeps; /* what a model was read from, or the members of a set of facts */
    struct py_handle *next_dead;
};

/* ---- module.c ---- */

extern PyTypeObject *py_context_type, *py_handle_type;
extern PyObject *py_failure; /* raised with an sd_error and a message */

/* A new handle, or NULL with an exception set, and then what `value` owned is freed. */
PyObject *py_handle(struct py_context *, enum py_kind, union py_value value);
void py_free_dead(struct py_context *);

/* ---- turns.c ---- */

bool py_prepare_turns(void);
bool py_renew_lock(struct py_context *);
void py_free_lock(struct py_context *);
/* Whether the library may be called at once with no turn, by code that keeps the interpreter's lock
 * and runs no Python code. */
bool py_is_free(const struct py_context *);
/* Waits for the calling thread's turn, which lasts until py_leave. */
bool py_enter(struct py_context *);
void py_leave(struct py_context *);
/* Lets other threads run, until py_resume. No Python object may be touched between the two. */
void py_release(struct py_context *);
void py_resume(struct py_context *);

/* ---- call.c ---- */

/* May return NULL with an exception set, or anything with an error pending in the context. */
typedef PyObject *py_body(struct py_context *, const union py_value *arguments);

/* Checks and converts `arguments`, runs `body` and turns the context's error into an exception. */
PyObject *py_call(PyObject *const *arguments, Py_ssize_t count, const char *signature, py_body *);

/* ---- operators.c ---- */

extern PyTypeObject *py_owned_type, *py_number_type;

bool py_make_operators(void);

/* ---- arguments.c ---- */

/* Sets an exception, and returns false. */
bool py_refuse(PyObject *type, const char *message);
/* Raises RuntimeError for a model or node that cannot be used now. */
bool py_in_reach(const struct py_handle *);
/* Converts one argument. `*keep` may get an object that `out` points into. */
bool py_argument(struct py_context *, char letter, PyObject *, union py_value *out,
                 PyObject **keep);

/* ---- returns.c: each gives None for a poison value ---- */

PyObject *py_from_text(struct py_context *, const char *);
PyObject *py_from_dim(struct py_context *, sd_expr);
PyObject *py_from_cond(struct py_context *, sd_cond);
PyObject *py_from_tensor(struct py_context *, sd_tensor);
PyObject *py_from_reshape(struct py_context *, sd_reshape);
PyObject *py_from_model(struct py_context *, sd_model *);
PyObject *py_from_node(struct py_context *, sd_node *);
PyObject *py_from_shape(struct py_context *, sd_shape);
PyObject *py_from_note(struct py_context *, sd_note);
PyObject *py_from_notes(struct py_context *, sd_notes);
/* The container, element type, shape, elements and item. */
PyObject *py_from_description(struct py_context *, sd_tensor);
/* The tuple of item(context, source, i) for each i below `count`. */
PyObject *py_tuple(struct py_context *, size_t count, const void *source,
                   PyObject *(*item)(struct py_context *, const void *, size_t));

/* ---- facts.c ---- */

/* Makes `facts` all that is in force, beside what a running rule inherits. */
bool py_load_facts(struct py_context *, const struct py_handle *facts);
void py_unload_facts(struct py_context *, size_t kept);
py_body py_join_facts, py_decide, py_fits;

/* ---- rules.c ---- */

/* The operator's nodes go to run(node), which must not hold the context. */
bool py_register_rule(struct py_context *, const char *domain, const char *op, PyObject *run);
void py_free_rules(struct py_context *);

/* ---- outputs.c: the functions that answer through pointers ---- */

py_body py_to_int, py_symbols, py_bounds, py_cond_symbols, py_cond_evaluate;
py_body py_reshape_in_order, py_reshape_conditions, py_reshape_order, py_reshape_groups;
py_body py_chain_index, py_chain_same;
py_body py_node_ints, py_node_floats;
py_body py_model_from_bytes, py_model_output, py_model_find, py_model_symbols, py_model_to_bytes;

/* ---- fold.c ---- */

py_body py_model_fold;

/* ---- graph.c ---- */

typedef size_t py_lister(sd_model *, size_t subject, size_t *numbers, size_t capacity);

/* None for SD_NONE. */
PyObject *py_from_number(struct py_context *, size_t);
/* What `list` gives for the model and the number that are `in`. */
PyObject *py_numbers(struct py_context *, py_lister *list, const union py_value *in);
/* The operator, its domain and the opset. */
PyObject *py_from_operator(struct py_context *, const sd_node *);
/* The name, kind and value of each. Numbers come in a tuple, even a single one. */
PyObject *py_from_attributes(struct py_context *, const sd_node *);

/* ---- plan.c ---- */

py_body py_model_cost, py_model_sizes, py_model_fit, py_evaluator_new, py_evaluator_run;
void py_free_evaluator(struct py_evaluator *);

/* ---- functions.c ---- */

extern PyMethodDef py_functions[];

#endif
