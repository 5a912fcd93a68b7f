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
    default:
        *result = b;
        return operation == STEP_GUARD && !a ? SD_ERR_ZERO_DIVISION : SD_OK;
    }
}

static sd_error run_step(struct step step, const int64_t *frame, const unsigned char *faults,
                         int64_t *result)
{
    if (step.operation < STEP_ADD) {
        *result = step.value;
        return step.operation == STEP_TOO_LARGE ? SD_ERR_LIMIT : SD_OK;
    }
    int64_t a = *result = frame[step.left];
    if (faults[step.left] || step.operation == (a ? STEP_OR : STEP_AND))
        return faults[step.left];
    return faults[step.right] ? faults[step.right]
                              : apply(step.operation, a, frame[step.right], result);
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
    for (size_t i = 0; i < evaluator->symbol_count; i++) {
        if (values[i] < evaluator->steps[i].value)
            return blame(SD_ERR_ARGUMENT, i, culprit);
        frame[i] = values[i];
        faults[i] = SD_OK;
    }
    for (size_t i = evaluator->symbol_count; i < evaluator->step_count; i++) {
        faults[i] = (unsigned char)run_step(evaluator->steps[i], frame, faults, &frame[i]);
        any_fault |= faults[i];
    }
    /* The dims may be many, so they are searched only if some step has a fault. */
    size_t checked = evaluator->cond_count + (any_fault ? evaluator->dim_count : 0);
    for (size_t i = 0; i < checked; i++) {
        uint32_t slot = evaluator->results[i];
        if (faults[slot] || (i < evaluator->cond_count && !frame[slot]))
            return blame(faults[slot] ? faults[slot] : SD_ERR_IMPOSSIBLE, i, culprit);
    }
    return SD_OK;
}
