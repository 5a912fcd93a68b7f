/* Holding declared shapes against inferred ones. */
#ifndef REPORT_AUDIT_H
#define REPORT_AUDIT_H

#include "infer/inference.h"

/* Judges declared dims under the model's conditions. Start one as {model}. */
struct auditor {
    struct inference *inf;
    struct table table;
    VEC(struct name_use) uses;
    bool has_scope;
};

void auditor_finish(struct auditor *auditor);
/* Whether one dim of a declaration is right. If it is false and `why` is not NULL, that says so. */
sd_verdict audit_dim(struct auditor *auditor, struct port port, int axis, const char **why);

#endif
