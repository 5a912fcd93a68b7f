#include "support/test.h"

#include <stdlib.h>
#include <string.h>

sd_ctx *cx;

sd_expr dim(const char *text)
{
    sd_expr e = sd_parse(cx, text);
    ck_assert_msg(e != SD_POISON, "%s: %s", text, sd_message(cx));
    return e;
}

sd_cond cond(const char *text)
{
    sd_cond parsed = sd_parse_cond(cx, text);
    ck_assert_msg(parsed != NULL, "%s: %s", text, sd_message(cx));
    return parsed;
}

void assert_error(sd_error error, const char *words)
{
    ck_assert_msg(sd_status(cx) == error && strstr(sd_message(cx), words),
                  "wanted error %d with '%s', got %d: %s", error, words, sd_status(cx),
                  sd_message(cx));
    sd_clear_error(cx);
}

static void open_context(void)
{
    sd_ctx_free(cx); /* left by a test that failed */
    cx = sd_ctx_new();
}

static void close_context(void)
{
    ck_assert_msg(sd_status(cx) == SD_OK, "error left pending: %s", sd_message(cx));
    sd_ctx_free(cx);
    cx = NULL;
}

int main(int argc, char **argv)
{
    Suite *suite = suite_create(argc ? argv[0] : "symdim");
    TCase *tests = tcase_create("all");
    tcase_add_checked_fixture(tests, open_context, close_context);
    add_tests(tests);
    suite_add_tcase(suite, tests);
    SRunner *runner = srunner_create(suite);
    srunner_set_fork_status(runner, CK_NOFORK); /* a fork per seed would be most of the time */
    srunner_run_all(runner, CK_ENV);
    int failures = srunner_ntests_failed(runner);
    srunner_free(runner);
    return failures ? EXIT_FAILURE : EXIT_SUCCESS;
}
