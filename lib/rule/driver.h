/* Running rules. */
#ifndef RULE_DRIVER_H
#define RULE_DRIVER_H

#include "rule/rule.h"

/* A built-in rule, or else the caller's. */
struct rule {
    const char *domain, *name;
    const struct rule_row *row;
    sd_rule custom;
    void *data;
    bool takes_pass;  /* `custom` is one of the pass's own, and gets the pass as its data */
    bool takes_cases; /* it only hands its inputs on, so they keep their cases */
};

/* Runs the rule on a node whose inputs are simplified, and stores its outputs. With no rule, they
 * are unknown. A note on an unknown rank has no dim. */
bool run_rule(sd_node *n, const struct rule *rule, sd_tensor *outputs);

/* In untangle.c. A lighter dim that equals `dim` under the facts, or else `dim`. */
sd_expr untangled(sd_ctx *cx, sd_expr dim);

/* Makes a draft an output: what is poison or unwieldy becomes unknown. */
sd_tensor finish_output(sd_node *n, const struct sd_description *draft);

#endif
