/* A model's graphs and nodes as Python values. */
#include "core.h"

PyObject *py_from_number(struct py_context *context, size_t number)
{
    (void)context;
    return number == SD_NONE ? Py_NewRef(Py_None) : PyLong_FromSize_t(number);
}

static PyObject *number_at(struct py_context *context, const void *numbers, size_t index)
{
    return py_from_number(context, ((const size_t *)numbers)[index]);
}

PyObject *py_numbers(struct py_context *context, py_lister *list, const union py_value *in)
{
    size_t subject = (size_t)in[1].integer, count = list(in[0].model, subject, NULL, 0);
    size_t *numbers = PyMem_Calloc(count, sizeof *numbers);
    if (!numbers)
        return PyErr_NoMemory();
    list(in[0].model, subject, numbers, count);
    PyObject *tuple = py_tuple(context, count, numbers, number_at);
    PyMem_Free(numbers);
    return tuple;
}

PyObject *py_from_operator(struct py_context *context, const sd_node *node)
{
    return Py_BuildValue("NNi", py_from_text(context, sd_node_operator(node)),
                         py_from_text(context, sd_node_domain(node)), sd_node_opset(node));
}

struct attribute {
    const sd_node *node;
    const char *name;
};

static PyObject *string_at(struct py_context *context, const void *source, size_t index)
{
    const struct attribute *attribute = source;
    return py_from_text(context, sd_node_string_at(attribute->node, attribute->name, index));
}

static PyObject *strings_of(struct py_context *context, struct attribute attribute)
{
    size_t count = 0;
    while (sd_node_string_at(attribute.node, attribute.name, count))
        count++;
    return py_tuple(context, count, &attribute, string_at);
}

static PyObject *value_of(struct py_context *context, struct attribute attribute,
                          sd_attribute_kind kind)
{
    const union py_value in[] = {{.node = (sd_node *)attribute.node}, {.text = attribute.name}};
    switch (kind) {
    case SD_ATTRIBUTE_INT:
    case SD_ATTRIBUTE_INTS:
        return py_node_ints(context, in);
    case SD_ATTRIBUTE_FLOAT:
    case SD_ATTRIBUTE_FLOATS:
        return py_node_floats(context, in);
    case SD_ATTRIBUTE_STRING:
        return py_from_text(context, sd_node_string(attribute.node, attribute.name));
    case SD_ATTRIBUTE_STRINGS:
        return strings_of(context, attribute);
    case SD_ATTRIBUTE_TENSOR:
        return py_from_tensor(context, sd_node_tensor(attribute.node, attribute.name));
    default:
        return Py_NewRef(Py_None);
    }
}

static PyObject *attribute_at(struct py_context *context, const void *node, size_t index)
{
    sd_attribute_kind kind = SD_ATTRIBUTE_OTHER;
    struct attribute attribute = {node, sd_node_attribute(node, index, &kind)};
    return Py_BuildValue("NiN", py_from_text(context, attribute.name), kind,
                         value_of(context, attribute, kind));
}

PyObject *py_from_attributes(struct py_context *context, const sd_node *node)
{
    return py_tuple(context, sd_node_attribute_count(node), node, attribute_at);
}
