/* The ways from the library back into Python: scopes and rules. */
#include "core.h"

#include <stdlib.h>

struct py_rule {
    struct py_context *context;
    int number;
    struct py_rule *next;
};

/* There is no bare sd_pop for Python, which could otherwise close a scope of the library's. */
PyObject *py_scoped(struct py_context *context, PyObject *function, PyObject *run_rule)
{
    if (!sd_push(context->cx))
        return NULL;
    PyObject *outer = context->run_rule;
    context->run_rule = run_rule;
    context->in_callback = true;
    PyObject *result = PyObject_CallNoArgs(function);
    context->in_callback = false;
    context->run_rule = outer;
    sd_pop(context->cx);
    return result;
}

/* Python answers None, or in bytes why the node cannot run. */
static void ask_python(struct py_context *context, int number, sd_node *node)
{
    uint64_t outer = context->rule;
    context->rule = ++context->rule_count;
    PyObject *handle = py_handle(context, RULE_NODE, (union py_value){.node = node});
    context->in_callback = true;
    PyObject *objection = PyObject_CallFunction(context->run_rule, "iN", number, handle);
    const char *why = objection && objection != Py_None ? PyBytes_AsString(objection) : NULL;
    context->in_callback = false;
    if (why) {
        sd_fail(context->cx, SD_ERR_IMPOSSIBLE, why);
    } else if (PyErr_Occurred()) {
        PyErr_Fetch(&context->raised.type, &context->raised.value, &context->raised.traceback);
        sd_fail(context->cx, SD_ERR_ARGUMENT, "the rule raised an exception");
    }
    Py_XDECREF(objection);
    context->rule = outer;
}

static void call_rule(sd_ctx *cx, sd_node *node, void *data)
{
    const struct py_rule *rule = data;
    struct py_context *context = rule->context;
    if (sd_status(cx) != SD_OK || context->raised.type || !context->run_rule) {
        sd_fail(cx, SD_ERR_ARGUMENT, "a Python rule cannot run now");
        return;
    }
    bool released = context->released != NULL;
    if (released)
        py_resume(context);
    ask_python(context, rule->number, node);
    if (released)
        py_release(context);
}

bool py_register_rule(struct py_context *context, const char *domain, const char *op, int number)
{
    struct py_rule *rule = malloc(sizeof *rule);
    if (!rule) {
        sd_fail(context->cx, SD_ERR_MEMORY, "out of memory");
        return false;
    }
    *rule = (struct py_rule){context, number, context->rules};
    context->rules = rule;
    return sd_register_rule(context->cx, domain, op, call_rule, rule);
}

void py_free_rules(struct py_context *context)
{
    while (context->rules) {
        struct py_rule *rule = context->rules;
        context->rules = rule->next;
        free(rule);
    }
}
