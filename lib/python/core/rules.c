/* The way from the library back into Python. */
#include "core.h"

#include <stdlib.h>

struct py_rule {
    struct py_context *context;
    PyObject *run;
    struct py_rule *next;
};

/* Python answers None, or in bytes why the node cannot run. */
static void ask_python(struct py_context *context, PyObject *run, sd_node *node)
{
    uint64_t outer = context->rule;
    size_t floor = context->loaded.floor;
    context->loaded.floor = context->loaded.count;
    context->rule = ++context->rule_count;
    PyObject *handle = py_handle(context, RULE_NODE, (union py_value){.node = node});
    context->in_callback = true;
    PyObject *objection = PyObject_CallFunction(run, "N", handle);
    const char *why = objection && objection != Py_None ? PyBytes_AsString(objection) : NULL;
    context->in_callback = false;
    if (why) {
        sd_fail(context->cx, SD_ERR_IMPOSSIBLE, why);
    } else if (PyErr_Occurred()) {
        PyErr_Fetch(&context->raised.type, &context->raised.value, &context->raised.traceback);
        sd_fail(context->cx, SD_ERR_ARGUMENT, "the rule raised an exception");
    }
    Py_XDECREF(objection);
    py_unload_facts(context, context->loaded.floor);
    context->loaded.floor = floor;
    context->rule = outer;
}

static void call_rule(sd_ctx *cx, sd_node *node, void *data)
{
    const struct py_rule *rule = data;
    struct py_context *context = rule->context;
    if (sd_status(cx) != SD_OK || context->raised.type) {
        sd_fail(cx, SD_ERR_ARGUMENT, "a Python rule cannot run now");
        return;
    }
    bool released = context->released != NULL;
    if (released)
        py_resume(context);
    ask_python(context, rule->run, node);
    if (released)
        py_release(context);
}

bool py_register_rule(struct py_context *context, const char *domain, const char *op, PyObject *run)
{
    struct py_rule *rule = malloc(sizeof *rule);
    if (!rule) {
        sd_fail(context->cx, SD_ERR_MEMORY, "out of memory");
        return false;
    }
    *rule = (struct py_rule){context, Py_NewRef(run), context->rules};
    context->rules = rule;
    return sd_register_rule(context->cx, domain, op, call_rule, rule);
}

void py_free_rules(struct py_context *context)
{
    while (context->rules) {
        struct py_rule *rule = context->rules;
        context->rules = rule->next;
        Py_DECREF(rule->run);
        free(rule);
    }
}
