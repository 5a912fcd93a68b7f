/* What every Check program shares: a fresh context for each test, and a main function. */
#ifndef SUPPORT_TEST_H
#define SUPPORT_TEST_H

#include <check.h>
#include <symdim/symdim.h>

/* Made before each test and freed after it. A test must leave no error pending. */
extern sd_ctx *cx;

/* Each program defines this. */
void add_tests(TCase *tests);

#define add_table_test(tests, test, table) \
    tcase_add_loop_test(tests, test, 0, (int)(sizeof(table) / sizeof((table)[0])))

/* Parsing that must succeed. */
sd_expr dim(const char *text);
sd_cond cond(const char *text);

/* Asserts that `error` is pending with `words` in its message, and clears it. */
void assert_error(sd_error error, const char *words);

#endif
