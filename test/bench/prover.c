/* Decides a claim for each line of standard input, in a fresh context, and times it.
 *
 * A line holds fields separated by tabs: lower bounds such as `@past 0` or `@x -inf`, facts, and
 * last the claim. The answer is a line with the verdict, the CPU seconds, and any counterexample as
 * NAME=VALUE. */
#include <symdim/symdim.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { MAX_SYMBOLS = 64 };

static double cpu_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

static sd_verdict decide(sd_ctx *cx, char *field)
{
    for (char *tab; (tab = strchr(field, '\t')); field = tab + 1) {
        *tab = '\0';
        char *space = strchr(field, ' ');
        if (*field == '@' && space) {
            *space = '\0';
            if (strcmp(space + 1, "-inf") == 0)
                sd_symbol_signed(cx, field + 1);
            else
                sd_symbol_at_least(cx, field + 1, strtoll(space + 1, NULL, 10));
        } else {
            sd_assume(cx, sd_parse_cond(cx, field));
        }
    }
    return sd_prove(cx, sd_parse_cond(cx, field));
}

static const char *answer(const sd_ctx *cx, sd_verdict verdict)
{
    if (sd_status(cx) != SD_OK)
        return sd_status(cx) == SD_ERR_CONTRADICTION ? "contradiction" : "error";
    return verdict == SD_PROVED ? "proved" : verdict == SD_REFUTED ? "refuted" : "unknown";
}

int main(void)
{
    char *line = NULL;
    for (size_t size = 0; getline(&line, &size, stdin) > 0;) {
        line[strcspn(line, "\n")] = '\0';
        double start = cpu_seconds();
        sd_ctx *cx = sd_ctx_new();
        sd_verdict verdict = decide(cx, line);
        printf("%s %.9f", answer(cx, verdict), cpu_seconds() - start);
        sd_expr symbols[MAX_SYMBOLS];
        size_t count = verdict == SD_REFUTED ? sd_ctx_symbols(cx, symbols, MAX_SYMBOLS) : 0;
        for (size_t i = 0; i < count && i < MAX_SYMBOLS; i++)
            printf(" %s=%s", sd_symbol_name(cx, symbols[i]),
                   sd_text(cx, sd_counterexample(cx, symbols[i])));
        putchar('\n');
        sd_ctx_free(cx);
    }
    free(line);
    return EXIT_SUCCESS;
}
