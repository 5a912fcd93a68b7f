/* sd_model ties a file, its network and what is inferred of it together. */
#ifndef MODEL_MODEL_H
#define MODEL_MODEL_H

#include "onnx/onnx.h"
#include "report/report.h"

struct sd_model {
    sd_ctx *cx;
    uint32_t transient; /* the scope that it works in */
    struct source source;
    struct network net;
    struct inference inf;
    struct sd_remark failure;    /* of the latest sd_model_infer_partly, if it has a node */
    buffer written;              /* what sd_model_to_bytes gave last */
    sd_node shown_node;          /* and sd_model_node, */
    VEC(sd_tensor) shown_inputs; /* with these inputs */
};

/* The guard of a public function: no error is pending, and no rule of this model is running. */
bool model_idle(sd_model *model);
/* Also infers the model unless an inference is current. */
bool model_ready(sd_model *model);
/* The value that callers know by `index`; 0, after failing, if there is none. */
value_id value_at(sd_model *model, size_t index);
/* The description that callers get for a value, after an inference. */
sd_tensor public_tensor(sd_model *model, value_id id);

#endif
