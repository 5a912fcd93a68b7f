/* Finding the rule for an operator. */
#ifndef REGISTRY_REGISTRY_H
#define REGISTRY_REGISTRY_H

#include "rule/driver.h"

/* The newest version of ai.onnx whose operators all have rules. */
enum { NEWEST_OPSET = 28 };

/* Every built-in family, ending with NULL. */
extern const struct family *const families[];
extern const char *const domain_names[DOMAIN_COUNT];

/* The domain, with "" for "ai.onnx". */
struct slice short_domain(struct slice domain);
/* NULL if there is none. */
const struct rule *find_rule(sd_ctx *cx, struct slice domain, struct slice name);

#endif
