/* Folding, in one call, so that Python never holds an sd_folded. */
#include "core.h"

static PyObject *removed_at(struct py_context *context, const void *folded, size_t reason)
{
    (void)context;
    return PyLong_FromSize_t(sd_folded_removed(folded, (sd_removal)reason));
}

/* With an empty path, the result has the bytes. */
PyObject *py_model_fold(struct py_context *context, const union py_value *in)
{
    const char *path = in[2].text, *bytes = NULL;
    size_t size = 0;
    py_release(context);
    sd_folded *folded = sd_model_fold(in[1].model);
    sd_notes survivors = sd_folded_survivors(folded);
    bool done =
        *path ? sd_folded_save(folded, path) : (bytes = sd_folded_to_bytes(folded, &size)) != NULL;
    py_resume(context);
    PyObject *result =
        done ? Py_BuildValue("y#nnNNN", bytes, (Py_ssize_t)size,
                             (Py_ssize_t)sd_folded_node_count(folded),
                             (Py_ssize_t)sd_folded_added(folded),
                             py_tuple(context, SD_REMOVED_UNUSED + 1, folded, removed_at),
                             py_from_notes(context, sd_folded_assumptions(folded)),
                             py_from_notes(context, survivors))
             : NULL;
    sd_folded_free(folded);
    return result;
}
