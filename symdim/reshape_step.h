/* One reshape of `symdim reshape`, with all that was asked about it. */
#ifndef SYMDIM_RESHAPE_STEP_H
#define SYMDIM_RESHAPE_STEP_H

#include "command.h"

/* A part that was not asked for is left as zeros. */
struct step {
    sd_reshape reshape;
    size_t cond_count;
    sd_cond *conds;
    int order[SD_MAX_RANK];

    bool has_gradient;
    sd_shape gradient;

    bool has_indices;
    sd_shape input_index, to_output, output_index, to_input;

    sd_cond in_place; /* comes with the groups */
    int group_count, input_groups[SD_MAX_RANK], output_groups[SD_MAX_RANK];

    bool has_translation;
    sd_dialect target;
    sd_shape translation; /* no rank if none was found */
};

/* ---- reshape_output.c ---- */

void print_step(sd_ctx *cx, const struct step *step);
void print_steps_as_json(sd_ctx *cx, const struct step *steps, size_t count);

#endif
