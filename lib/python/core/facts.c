/* Each question names its facts, so nothing that Python does or fails to do leaves one in force.
 * The context keeps those of the last question, a scope for each, and changes only the difference.
 *
 * A set of facts is a handle that keeps a tuple of conditions and models. */
#include "core.h"

static const struct py_handle *fact_at(const struct py_handle *facts, size_t index)
{
    return (struct py_handle *)PyTuple_GetItem(facts->keeps, (Py_ssize_t)index);
}

static size_t fact_count(const struct py_handle *facts)
{
    return facts ? (size_t)PyTuple_Size(facts->keeps) : 0;
}

static bool append_facts(struct py_context *context, PyObject *list, PyObject *part)
{
    const struct py_handle *handle = (struct py_handle *)part;
    if (part == Py_None)
        return true;
    if (!Py_IS_TYPE(part, py_handle_type) || handle->context != context ||
        (handle->kind != FACTS && handle->kind != COND && handle->kind != MODEL)) {
        PyErr_SetString(PyExc_TypeError, "not a fact of this context");
        return false;
    }
    return !(handle->kind == FACTS
                 ? PyList_SetSlice(list, PY_SSIZE_T_MAX, PY_SSIZE_T_MAX, handle->keeps)
                 : PyList_Append(list, part));
}

PyObject *py_join_facts(struct py_context *context, const union py_value *in)
{
    PyObject *parts = in[0].object, *list = PyList_New(0);
    for (Py_ssize_t i = 0; list && i < PyTuple_Size(parts); i++)
        if (!append_facts(context, list, PyTuple_GetItem(parts, i)))
            Py_CLEAR(list);
    PyObject *tuple = list ? PyList_AsTuple(list) : NULL;
    PyObject *facts = tuple ? py_handle(context, FACTS, (union py_value){0}) : NULL;
    if (facts)
        ((struct py_handle *)facts)->keeps = Py_NewRef(tuple);
    Py_XDECREF(list);
    Py_XDECREF(tuple);
    return facts;
}

/* A condition goes by its address, which is even. A model's address may be used again. */
static uint64_t key_of(const struct py_handle *fact)
{
    return fact->kind == COND ? (uintptr_t)fact->value.cond : 2 * fact->serial + 1;
}

void py_unload_facts(struct py_context *context, size_t kept)
{
    for (; context->loaded.count > kept; context->loaded.count--)
        sd_pop(context->cx);
    context->loaded.serial = 0;
}

static bool load_fact(struct py_context *context, const struct py_handle *fact)
{
    struct py_loaded *loaded = &context->loaded;
    if (!py_in_reach(fact) || !sd_push(context->cx))
        return false;
    loaded->keys[loaded->count++] = key_of(fact);
    if (fact->kind == COND ? sd_assume(context->cx, fact->value.cond)
                           : sd_model_assume(fact->value.model))
        return true;
    py_unload_facts(context, loaded->count - 1);
    return false;
}

static bool reserve_keys(struct py_loaded *loaded, size_t count)
{
    if (count <= loaded->capacity)
        return true;
    uint64_t *keys = PyMem_Realloc(loaded->keys, 2 * count * sizeof *keys);
    if (!keys)
        return PyErr_NoMemory();
    loaded->keys = keys;
    loaded->capacity = 2 * count;
    return true;
}

/* How many facts, from number `first` on, are those of the scopes from `start` up to `end`. */
static size_t count_loaded(const struct py_loaded *loaded, size_t start, size_t end,
                           const struct py_handle *facts, size_t first)
{
    size_t same = 0, most = Py_MIN(end - start, fact_count(facts) - first);
    while (same < most && loaded->keys[start + same] == key_of(fact_at(facts, first + same)))
        same++;
    return same;
}

bool py_load_facts(struct py_context *context, const struct py_handle *facts)
{
    struct py_loaded *loaded = &context->loaded;
    if (facts && facts->serial == loaded->serial)
        return true;
    size_t inherited = count_loaded(loaded, 0, loaded->floor, facts, 0);
    size_t kept = count_loaded(loaded, loaded->floor, loaded->count, facts, inherited);
    py_unload_facts(context, loaded->floor + kept);
    for (size_t i = inherited + kept; i < fact_count(facts); i++)
        if (!reserve_keys(loaded, loaded->count + 1) || !load_fact(context, fact_at(facts, i)))
            return false;
    loaded->serial = facts ? facts->serial : 0;
    return true;
}

/* ---- Verdicts ---- */

static PyObject *counterexample_of(struct py_context *context, sd_expr symbol)
{
    sd_expr value = sd_counterexample(context->cx, symbol);
    int64_t small;
    if (sd_to_int(context->cx, value, &small))
        return PyLong_FromLongLong(small);
    return sd_status(context->cx) ? NULL : PyLong_FromString(sd_text(context->cx, value), NULL, 10);
}

static bool add_sizes(struct py_context *context, const struct py_handle *source, PyObject *sizes)
{
    py_body *list = source->kind == COND ? py_cond_symbols : py_model_symbols;
    PyObject *symbols = py_in_reach(source) ? list(context, &source->value) : NULL;
    bool added = symbols != NULL && !sd_status(context->cx);
    for (Py_ssize_t i = 0; added && i < PyTuple_Size(symbols); i++) {
        sd_expr symbol = ((struct py_handle *)PyTuple_GetItem(symbols, i))->value.dim;
        PyObject *name = py_from_text(context, sd_symbol_name(context->cx, symbol));
        PyObject *size = name ? counterexample_of(context, symbol) : NULL;
        added = size && !PyDict_SetItem(sizes, name, size);
        Py_XDECREF(name);
        Py_XDECREF(size);
    }
    Py_XDECREF(symbols);
    return added;
}

/* A verdict comes with its counterexample, since the next proof, in whatever thread, replaces that.
 * It has the symbols of `subject` and of the facts. */
static PyObject *with_sizes(struct py_context *context, sd_verdict verdict, sd_cond subject,
                            const struct py_handle *facts)
{
    if (verdict != SD_REFUTED)
        return Py_BuildValue("iO", verdict, Py_None);
    const struct py_handle claim = {.kind = COND, .value.cond = subject};
    PyObject *sizes = PyDict_New();
    for (size_t i = 0; sizes && i <= fact_count(facts); i++)
        if (!add_sizes(context, i ? fact_at(facts, i - 1) : &claim, sizes))
            Py_CLEAR(sizes);
    return sizes ? Py_BuildValue("iN", verdict, sizes) : NULL;
}

PyObject *py_decide(struct py_context *context, const union py_value *in)
{
    sd_set_budget(context->cx, (uint64_t)in[2].integer);
    sd_verdict verdict = sd_prove(context->cx, in[1].cond);
    sd_set_budget(context->cx, 0);
    return with_sizes(context, verdict, in[1].cond, in[0].facts);
}

PyObject *py_fits(struct py_context *context, const union py_value *in)
{
    sd_cond subject = sd_compare(context->cx, in[1].dim, SD_EQ, in[1].dim);
    return with_sizes(context, sd_fits(context->cx, in[1].dim, in[2].small), subject, in[0].facts);
}
