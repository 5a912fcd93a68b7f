/* Costs, legal sizes and evaluators as Python values. */
#include "core.h"

/* ---- Cost ---- */

static PyObject *measure_at(struct py_context *context, const void *cost, size_t index)
{
    sd_measure measure = (sd_measure)index;
    return Py_BuildValue("NiNN", py_from_dim(context, sd_cost_counted(cost, measure)),
                         sd_cost_accuracy(cost, measure),
                         py_from_notes(context, sd_cost_caveats(cost, measure, SD_PARTIAL)),
                         py_from_notes(context, sd_cost_caveats(cost, measure, SD_AT_MOST)));
}

static PyObject *breakdown_at(struct py_context *context, const void *cost, size_t index)
{
    return py_from_notes(context, sd_cost_breakdown(cost, (sd_breakdown)index));
}

PyObject *py_model_cost(struct py_context *context, const union py_value *in)
{
    py_release(context);
    sd_cost *cost = sd_model_cost(in[1].model);
    py_resume(context);
    PyObject *result =
        cost ? Py_BuildValue("NN", py_tuple(context, SD_PEAK_BYTES + 1, cost, measure_at),
                             py_tuple(context, SD_OUTPUT_BYTES + 1, cost, breakdown_at))
             : NULL;
    sd_cost_free(cost);
    return result;
}

/* ---- Sizes ---- */

struct question {
    sd_sizes *sizes;
    size_t count;
    sd_expr *symbols;
};

static PyObject *extent_at(struct py_context *context, const void *source, size_t dim)
{
    const struct question *question = source;
    const sd_sizes *sizes = question->sizes;
    sd_expr limits[SD_NEAREST_ABOVE + 1], points[SD_COUNTEREXAMPLE + 1];
    for (sd_limit limit = SD_LEAST; limit <= SD_NEAREST_ABOVE; limit++)
        limits[limit] = sd_sizes_limit(sizes, dim, limit);
    for (sd_point point = SD_SMALLEST; point <= SD_COUNTEREXAMPLE; point++)
        points[point] = sd_sizes_evaluate(sizes, point, question->symbols[dim]);
    return Py_BuildValue("NNii(NNN)",
                         py_from_shape(context, (sd_shape){SD_NEAREST_ABOVE + 1, limits}),
                         py_from_shape(context, (sd_shape){SD_COUNTEREXAMPLE + 1, points}),
                         sd_sizes_tight(sizes, dim), sd_sizes_open(sizes, dim),
                         py_from_notes(context, sd_sizes_reasons(sizes, dim, SD_LEAST)),
                         py_from_notes(context, sd_sizes_reasons(sizes, dim, SD_GREATEST)),
                         py_from_notes(context, sd_sizes_reasons(sizes, dim, SD_STEP)));
}

/* Verifies the sizes too if asked. */
PyObject *py_model_sizes(struct py_context *context, const union py_value *in)
{
    sd_note culprit = NULL;
    py_release(context);
    struct question question = {sd_model_sizes(in[1].model),
                                sd_model_symbols(in[1].model, NULL, 0)};
    sd_verdict verdict = in[2].small ? sd_sizes_verify(question.sizes, &culprit) : SD_UNKNOWN;
    py_resume(context);
    question.symbols = PyMem_Calloc(question.count, sizeof *question.symbols);
    PyObject *result = question.symbols ? NULL : PyErr_NoMemory();
    if (question.symbols && question.sizes) {
        question.count = sd_model_symbols(in[1].model, question.symbols, question.count);
        result = Py_BuildValue("iNNiN", sd_sizes_exist(question.sizes),
                               py_tuple(context, question.count, &question, extent_at),
                               py_from_notes(context, sd_sizes_conditions(question.sizes)), verdict,
                               py_from_note(context, culprit));
    }
    PyMem_Free(question.symbols);
    sd_sizes_free(question.sizes);
    return result;
}

PyObject *py_model_fit(struct py_context *context, const union py_value *in)
{
    sd_expr found[2];
    py_release(context);
    sd_sizes *sizes = sd_model_sizes(in[1].model);
    sd_cost *cost = sd_model_cost(in[1].model);
    sd_verdict verdict = sd_sizes_fit(sizes, cost, in[2].integer, &found[0], &found[1]);
    sd_accuracy accuracy = sd_cost_accuracy(cost, SD_PEAK_BYTES);
    sd_cost_free(cost);
    sd_sizes_free(sizes);
    py_resume(context);
    return Py_BuildValue("iiN", verdict, accuracy, py_from_shape(context, (sd_shape){2, found}));
}

/* ---- Evaluators ---- */

struct py_evaluator {
    sd_evaluator *compiled;
    size_t symbol_count, dim_count;
    int64_t frame[]; /* calls take turns, so one is enough */
};

void py_free_evaluator(struct py_evaluator *evaluator)
{
    sd_evaluator_free(evaluator->compiled);
    PyMem_Free(evaluator);
}

static bool read_conds(struct py_context *context, PyObject *tuple, sd_cond *conds)
{
    for (Py_ssize_t i = 0; i < PyTuple_Size(tuple); i++) {
        union py_value value;
        if (!py_argument(context, COND, PyTuple_GetItem(tuple, i), &value, NULL))
            return false;
        conds[i] = value.cond;
    }
    return true;
}

PyObject *py_evaluator_new(struct py_context *context, const union py_value *in)
{
    size_t count = (size_t)PyTuple_Size(in[2].object);
    sd_cond *conds = PyMem_Calloc(count, sizeof(sd_cond));
    if (!conds)
        return PyErr_NoMemory();
    sd_evaluator *compiled = read_conds(context, in[2].object, conds)
                                 ? sd_evaluator_new(context->cx, in[0].list.count, in[0].list.at,
                                                    in[1].list.count, in[1].list.at, count, conds)
                                 : NULL;
    PyMem_Free((void *)conds);
    if (!compiled)
        return NULL;
    struct py_evaluator *evaluator =
        PyMem_Malloc(sizeof *evaluator + sd_evaluator_frame_size(compiled) * sizeof(int64_t));
    if (!evaluator) {
        sd_evaluator_free(compiled);
        return PyErr_NoMemory();
    }
    *evaluator = (struct py_evaluator){compiled, in[0].list.count, in[1].list.count};
    return py_handle(context, EVALUATOR, (union py_value){.evaluator = evaluator});
}

static PyObject *result_at(struct py_context *context, const void *source, size_t index)
{
    (void)context;
    const struct py_evaluator *evaluator = source;
    return PyLong_FromLongLong(evaluator->frame[sd_evaluator_slots(evaluator->compiled)[index]]);
}

/* The error, its culprit and the values of the dims. */
PyObject *py_evaluator_run(struct py_context *context, const union py_value *in)
{
    struct py_evaluator *evaluator = in[0].evaluator;
    size_t culprit = 0;
    if (in[1].list.count != evaluator->symbol_count) {
        sd_fail(context->cx, SD_ERR_ARGUMENT, "each symbol needs one value");
        return NULL;
    }
    sd_error error =
        sd_evaluator_run(evaluator->compiled, in[1].list.at, evaluator->frame, &culprit);
    return Py_BuildValue("inN", error, (Py_ssize_t)culprit,
                         py_tuple(context, error ? 0 : evaluator->dim_count, evaluator, result_at));
}
