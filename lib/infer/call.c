/* Calls of a model's own functions, which are inferred anew for each. */
#include "infer/pass.h"

static const struct attribute *attribute_named(const struct attribute *attributes, size_t count,
                                               struct slice name)
{
    for (size_t i = 0; i < count; i++)
        if (slice_equal(attributes[i].name, name))
            return &attributes[i];
    return NULL;
}

void resolve_references(struct walk *walk, const struct graph_node *node)
{
    const struct call *call = walk->pass->call;
    walk->attributes.count = 0;
    for (uint32_t i = 0; i < node->attribute_count; i++) {
        const struct attribute *own = &node->attributes[i], *found = own;
        if (own->kind == ATTRIBUTE_REFERENCE && call) {
            found = attribute_named(call->caller->attributes, (size_t)call->caller->attribute_count,
                                    *own->strings);
            if (!found)
                found = attribute_named(call->function->defaults, call->function->default_count,
                                        *own->strings);
        }
        /* A graph that is passed in could run under several sets of sizes, and is not inferred. */
        if (found && (found == own || found->kind != ATTRIBUTE_GRAPH) &&
            vec_push(walk->n.cx, &walk->attributes, *found))
            walk->attributes.at[walk->attributes.count - 1].name = own->name;
    }
    walk->n.attributes = walk->attributes.at;
    walk->n.attribute_count = (int)walk->attributes.count;
}

void infer_call(sd_ctx *cx, sd_node *n, void *data)
{
    struct walk *walk = data;
    struct pass *pass = walk->pass;
    const struct function *function = current_node(walk)->operation->function;
    const struct graph *body = function->body;
    for (const struct call *call = pass->call; call; call = call->outer)
        if (call->function == function)
            give_up(n, "the function calls itself");
    if ((size_t)n->input_count > body->inputs.count ||
        (size_t)n->output_count > body->outputs.count)
        reject(n, "the function has fewer inputs or outputs than the node");
    if (failed(cx))
        return;
    for (size_t i = 0; i < body->inputs.count; i++)
        bind_port(pass, body->inputs.at[i], has_input(n, (int)i) ? n->inputs[i] : NULL);
    struct call call = {n, function, pass->call};
    pass->call = &call;
    infer_subgraph(pass, n, body);
    pass->call = call.outer;
    for (int i = 0; i < n->output_count; i++)
        output_tensor(n, i, output_of(pass, body, (size_t)i));
}
