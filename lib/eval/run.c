/* Runs an evaluator's steps. A frame holds each slot's value, then one byte for its fault. */
#include "eval/program.h"

size_t sd_evaluator_frame_size(const sd_evaluator *evaluator)
{
    return evaluator ? evaluator->step_count + evaluator->step_count / sizeof(int64_t) + 1 : 0;
}

const uint32_t *sd_evaluator_slots(const sd_evaluator *evaluator)
{
    return evaluator ? evaluator->results + evaluator->cond_count : NULL;
}

static sd_error divide(enum operation operation, int64_t a, int64_t b, int64_t *result)
{
    if (!b)
        return SD_ERR_ZERO_DIVISION;
    bool remainder = operation == STEP_MOD || operation == STEP_TRUNCMOD;
    if (a >= 0 && b > 0) { /* as nearly all sizes are, and then every rounding is the same */
        *result = remainder ? a % b : a / b;
        return SD_OK;
    }
    if (b == -1) /* the processor traps on INT64_MIN / -1 */
        return __builtin_mul_overflow(a, remainder ? 0 : -1, result) ? SD_ERR_LIMIT : SD_OK;
    int64_t quotient = a / b, rest = a % b;
    bool rounded_up = operation <= STEP_MOD && rest && (rest < 0) != (b < 0);
    *result = remainder ? rest + (rounded_up ? b : 0) : quotient - rounded_up;
    return SD_OK;
}

static sd_error apply(enum operation operation, int64_t a, int64_t b, int64_t *result)
{
    switch (operation) {
    case STEP_ADD:
        return __builtin_add_overflow(a, b, result) ? SD_ERR_LIMIT : SD_OK;
    case STEP_MUL:
        return __builtin_mul_overflow(a, b, result) ? SD_ERR_LIMIT : SD_OK;
    case STEP_FLOORDIV:
    case STEP_MOD:
    case STEP_TRUNCDIV:
    case STEP_TRUNCMOD:
        return divide(operation, a, b, result);
    case STEP_MIN:
    case STEP_MAX:
        *result = (a < b) == (operation == STEP_MIN) ? a : b;
        return SD_OK;
    case STEP_EQ:
    case STEP_LT:
        *result = operation == STEP_EQ ? a == b : a < b;
        return SD_OK;
    case STEP_AND:
    case STEP_OR:
        *result = operation == (a ? STEP_OR : STEP_AND) ? a : b;
        return SD_OK;
    default:
        *result = b;
        return operation == STEP_GUARD && !a ? SD_ERR_ZERO_DIVISION : SD_OK;
    }
}

/* `faults` is NULL while there are none. */
static sd_error run_step(const struct step *step, const int64_t *frame, const unsigned char *faults,
                         int64_t *result)
{
    enum operation operation = step->operation;
    if (operation < STEP_ADD) {
        *result = step->value;
        return operation == STEP_TOO_LARGE ? SD_ERR_LIMIT : SD_OK;
    }
    int64_t a = frame[step->left], b = frame[step->right];
    if (!faults || !(faults[step->left] | faults[step->right]))
        return apply(operation, a, b, result);
    *result = a;
    bool settled = faults[step->left] || operation == (a ? STEP_OR : STEP_AND);
    return faults[settled ? step->left : step->right];
}

static sd_error blame(sd_error error, size_t index, size_t *culprit)
{
    if (culprit)
        *culprit = index;
    return error;
}

sd_error sd_evaluator_run(const sd_evaluator *evaluator, const int64_t *values, int64_t *frame,
                          size_t *culprit)
{
    if (!evaluator)
        return blame(SD_ERR_ARGUMENT, 0, culprit);
    unsigned char *faults = (unsigned char *)(frame + evaluator->step_count), any_fault = 0;
    const struct step *steps = evaluator->steps;
    for (size_t i = 0, count = evaluator->symbol_count; i < count; i++) {
        if (values[i] < steps[i].value)
            return blame(SD_ERR_ARGUMENT, i, culprit);
        frame[i] = values[i];
        faults[i] = SD_OK;
    }
    for (size_t i = evaluator->symbol_count, count = evaluator->step_count; i < count; i++) {
        sd_error fault = run_step(&steps[i], frame, any_fault ? faults : NULL, &frame[i]);
        any_fault |= faults[i] = (unsigned char)fault;
    }
    for (size_t i = 0; !any_fault && i < evaluator->cond_count; i++)
        if (!frame[evaluator->results[i]])
            return blame(SD_ERR_IMPOSSIBLE, i, culprit);
    /* The dims may be many, so they are searched only if some step has a fault. */
    for (size_t i = 0; any_fault && i < evaluator->cond_count + evaluator->dim_count; i++) {
        uint32_t slot = evaluator->results[i];
        if (faults[slot] || (i < evaluator->cond_count && !frame[slot]))
            return blame(faults[slot] ? faults[slot] : SD_ERR_IMPOSSIBLE, i, culprit);
    }
    return SD_OK;
}
