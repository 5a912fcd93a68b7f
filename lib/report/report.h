/* What is asked of a current inference. include/symdim/model.h has the contracts. */
#ifndef REPORT_REPORT_H
#define REPORT_REPORT_H

#include "graph/edits.h"
#include "infer/inference.h"

/* conditions.c */
sd_notes shown_notes(struct inference *inf, sd_topic topic);
/* Adds what the model assumes and requires to the facts. The second adds what labels stand for. */
void assume_conditions(struct inference *inf);
/* With those that the model's conditions imply, too. */
sd_notes all_assumptions(struct inference *inf);
bool assume_results(struct inference *inf);
/* bounds.c: fills in the bounds of the notes on unknowns. */
void bound_unknowns(struct inference *inf);
/* wording.c */
/* An equivalent condition, in the form that a person would write. */
sd_cond worded(sd_ctx *cx, sd_cond cond);
const char *with_aliases(struct inference *inf, const char *text);
/* query.c */
sd_cond parse_claim(struct inference *inf, const char *text);
bool mentions_unknown(struct inference *inf, sd_cond cond);

sd_notes audit_declarations(struct inference *inf);
sd_notes explain_dim(struct inference *inf, value_id id, int axis);
sd_evaluator *compile_results(struct inference *inf, size_t *first_dims);
/* Adds the edits that make the model declare what was inferred. */
bool annotate(struct inference *inf, unsigned flags, struct edits *edits);
/* The same for all but the inputs, whose dims can then be set as before. */
void annotate_results(struct inference *inf, unsigned flags, struct edits *edits);
/* After an inference that failed with SD_ERR_IMPOSSIBLE: rewrites the error in terms of the
 * condition that the set sizes break. */
void diagnose_sets(struct inference *inf);

#endif
