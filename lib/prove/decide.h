/* The decision procedure, as the layers above it use it. */
#ifndef PROVE_DECIDE_H
#define PROVE_DECIDE_H

#include "prove/facts.h"

/* The steps that `holds` gives a claim. */
enum { BRIEF_BUDGET = 20000 };

/* Whether the facts are shown, within `budget` steps, to imply that `claim` is true wherever it is
 * defined. Running out of steps is no error. */
bool entails(sd_ctx *cx, sd_cond claim, uint64_t budget);

#endif
