/* The public face of the prover. */
#include "prove/decide.h"

#include "expr/syntax.h"

bool sd_assume(sd_ctx *cx, sd_cond fact)
{
    if (holds(cx, sd_not(cx, fact)))
        return fail(cx, SD_ERR_CONTRADICTION, "%s contradicts what is known", show_cond(cx, fact));
    return facts_add(cx, fact);
}

sd_expr sd_simplify(sd_ctx *cx, sd_expr e)
{
    return simplify(cx, e);
}
