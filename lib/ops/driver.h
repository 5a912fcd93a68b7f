/* Finding and running rules. */
#ifndef OPS_DRIVER_H
#define OPS_DRIVER_H

#include "ops/rule.h"

/* The newest version of ai.onnx whose operators all have rules. */
enum { NEWEST_OPSET = 28 };

/* A built-in rule, or else the caller's. */
struct rule {
    const char *domain, *name;
    const struct rule_row *row;
    sd_rule custom;
    void *data;
    bool takes_pass; /* `custom` is one of the pass's own, and gets the pass as its data */
};

/* Every built-in family, ending with NULL. */
extern const struct family *const families[];

/* The domain, with "" for "ai.onnx". */
struct slice short_domain(struct slice domain);
/* NULL if there is none. */
const struct rule *find_rule(sd_ctx *cx, struct slice domain, struct slice name);

/* Runs the rule on a node whose inputs are simplified, and stores its outputs. With no rule, they
 * are unknown. A note on an unknown rank has no dim. */
bool run_rule(sd_node *n, const struct rule *rule, sd_tensor *outputs);

/* Makes a draft an output: what is poison or unwieldy becomes unknown. */
sd_tensor finish_output(sd_node *n, const struct sd_description *draft);

#endif
