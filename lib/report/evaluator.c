/* A model's shapes and conditions as one evaluator. */
#include "report/report.h"

static void list_conditions(struct inference *inf, sd_topic topic, cond_list *conds)
{
    sd_notes notes = shown_notes(inf, topic);
    for (size_t i = 0; i < sd_notes_count(notes); i++) {
        sd_cond cond = notes->at[i].cond;
        bool checkable = cond && !notes->at[i].given;
        (void)vec_push(inf->cx, conds, checkable ? cond : &cond_true);
    }
}

sd_evaluator *compile_results(struct inference *inf, size_t *first_dims)
{
    sd_ctx *cx = inf->cx;
    expr_list symbols = input_symbols(inf), dims = {0};
    cond_list conds = {0};
    list_conditions(inf, SD_REQUIRES, &conds);
    list_conditions(inf, SD_ASSUMES, &conds);
    for (value_id id = 1; id < inf->net->end_of_graphs; id++) {
        const struct value *value = &inf->net->values.at[id];
        sd_shape shape = sd_tensor_shape(finding_of(inf, value)->tensor);
        if (first_dims)
            first_dims[id - 1] = dims.count;
        for (int axis = 0; axis < shape.rank; axis++) {
            bool unknown = value->role & SD_NESTED || expr_flags(cx, shape.dims[axis]) & HAS_HIDDEN;
            (void)vec_push(cx, &dims, unknown ? DIM(-1) : shape.dims[axis]);
        }
    }
    sd_evaluator *evaluator =
        sd_evaluator_new(cx, symbols.count, symbols.at, dims.count, dims.at, conds.count, conds.at);
    vec_free(cx, &symbols);
    vec_free(cx, &dims);
    vec_free(cx, &conds);
    return evaluator;
}
