/* A model's cost and legal sizes. */
#include "model/model.h"
#include "plan/cost.h"
#include "plan/sizes.h"

/* What was inferred up to a failure says nothing of a run. */
static bool wholly_inferred(sd_model *model)
{
    return model_ready(model) &&
           (model->inf.reached == main_graph(&model->net)->node_count || sd_model_infer(model));
}

sd_cost *sd_model_cost(sd_model *model)
{
    return wholly_inferred(model) ? count_cost(&model->inf) : NULL;
}

sd_sizes *sd_model_sizes(sd_model *model)
{
    return wholly_inferred(model) ? find_legal_sizes(&model->inf) : NULL;
}
