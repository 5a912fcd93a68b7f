#include "command.h"

static enum exit_status run(const struct arguments *arguments)
{
    sd_ctx *cx = arguments->cx;
    sd_expr simple = sd_simplify(cx, sd_parse(cx, arguments->operands[0]));
    if (!sd_text(cx, simple))
        return EXIT_TROUBLE;
    if (arguments->json) {
        struct json json = {cx};
        json_open(&json, '{');
        json_key(&json, "expression");
        json_dim(&json, simple);
        json_close(&json, '}');
    }
    puts(arguments->json ? "" : sd_text(cx, simple));
    return EXIT_DONE;
}

const struct command simplify_command = {
    "simplify",
    "EXPR",
    "print a dim in its simplest form",
    "Prints a dim in its simplest form under the facts. A dim is Python: integers,\n"
    "names, + - * // % **, min and max. An odd name goes in quotes.\n\n"
    "  $ symdim simplify '(p*q + p*r)//(q + r)'\n"
    "  p\n",
    .fewest_operands = 1,
    .most_operands = 1,
    .run = run,
};
