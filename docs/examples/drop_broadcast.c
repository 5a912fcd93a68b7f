/* A compiler drops the broadcast from `x + upsample(pool(x))` where it can prove that both sides
 * have the same height. It prints:
 *
 *     keep the broadcast: the heights can be 1 and 2
 *     drop the broadcast: the heights are equal
 */
#include <symdim/symdim.h>

#include <stdio.h>

static void lower_add(sd_ctx *cx, sd_expr h, sd_expr upsampled)
{
    switch (sd_prove_equal(cx, h, upsampled)) {
    case SD_PROVED:
        puts("drop the broadcast: the heights are equal");
        break;
    case SD_REFUTED: {
        int64_t left = 0, right = 0;
        sd_to_int(cx, sd_counterexample(cx, h), &left);
        sd_to_int(cx, sd_counterexample(cx, upsampled), &right);
        printf("keep the broadcast: the heights can be %lld and %lld\n", (long long)left,
               (long long)right);
        break;
    }
    case SD_UNKNOWN:
        puts("keep the broadcast: undecided");
    }
}

int main(void)
{
    sd_ctx *cx = sd_ctx_new();
    sd_expr h = sd_symbol(cx, "h"), two = sd_int(cx, 2);
    sd_expr upsampled = sd_mul(cx, two, sd_ceildiv(cx, h, two));
    lower_add(cx, h, upsampled);

    if (sd_push(cx)) { /* a version of the kernel behind a run-time guard */
        sd_assume(cx, sd_parse_cond(cx, "h % 16 == 0"));
        lower_add(cx, h, upsampled);
        sd_pop(cx);
    }

    bool failed = sd_status(cx) != SD_OK;
    if (failed)
        fprintf(stderr, "%s\n", sd_message(cx));
    sd_ctx_free(cx);
    return failed;
}
