/* Prints docs/operators.md from the tables of rules. */
#include "infer/pass.h"

#include <stdio.h>
#include <stdlib.h>

static int by_name(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

static void print_row(const char *title, const char **names, size_t count)
{
    qsort((void *)names, count, sizeof *names, by_name);
    printf("| %s |", title);
    for (size_t i = 0; i < count; i++)
        printf("%s %s", i ? "," : "", names[i]);
    puts(" |");
}

static void print_domain(enum domain domain)
{
    const char *names[256];
    printf("\n## %s\n\n| Family | Operators |\n|---|---|\n",
           domain == ONNX ? "ai.onnx" : domain_names[domain]);
    size_t count = 0;
    for (const struct family *const *family = families; *family; family++) {
        count = 0;
        for (size_t i = 0; i < (*family)->count && count < COUNT_OF(names); i++)
            if ((*family)->rows[i].domain == domain)
                names[count++] = (*family)->rows[i].name;
        if (count)
            print_row((*family)->title, names, count);
    }
    for (count = 0; domain == ONNX && control_rules[count].name; count++)
        names[count] = control_rules[count].name;
    if (domain == ONNX)
        print_row("Control flow", names, count);
}

int main(void)
{
    printf(
        "# Operators\n\n"
        "These operators have rules, for every opset up to %d. Any other costs only its own\n"
        "outputs, and [a rule of your own](c.md) can serve it. `make operator-list` writes this\n"
        "page from the tables in `lib/ops`.\n",
        NEWEST_OPSET);
    for (enum domain domain = ONNX; domain < DOMAIN_COUNT; domain++)
        print_domain(domain);

    return EXIT_SUCCESS;
}
