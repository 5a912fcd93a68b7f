#include "prove/decide.h"

bool entails(sd_ctx *cx, sd_cond claim, uint64_t budget)
{
    return budget && quick_truth(cx, claim) == ALWAYS;
}
