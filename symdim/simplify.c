#include "command.h"

/* NULL, with no error, if the text is not a condition. Reading it as a dim reports any fault. */
static sd_cond as_condition(sd_ctx *cx, const char *text)
{
    sd_cond cond = sd_parse_cond(cx, text);
    sd_clear_error(cx);
    return cond;
}

static enum exit_status run(const struct arguments *arguments)
{
    sd_ctx *cx = arguments->cx;
    sd_cond cond = as_condition(cx, arguments->operands[0]);
    sd_expr simple = cond ? SD_POISON : sd_simplify(cx, sd_parse(cx, arguments->operands[0]));
    const char *text = cond ? sd_cond_text(cx, sd_cond_simplify(cx, cond)) : sd_text(cx, simple);
    if (!text)
        return EXIT_TROUBLE;
    if (arguments->json) {
        struct json json = {cx};
        json_open(&json, '{');
        json_key(&json, "expression");
        if (cond)
            json_string(&json, text);
        else
            json_dim(&json, simple);
        json_close(&json, '}');
    }
    puts(arguments->json ? "" : text);
    return EXIT_DONE;
}

const struct command simplify_command = {
    "simplify",
    "EXPR",
    "print a dim or a condition in its simplest form",
    "Prints a dim or a condition in its simplest form under the facts. A dim is\n"
    "Python: integers, names, + - * // % **, min and max. An odd name goes in quotes.\n\n"
    "  $ symdim simplify '(p*q + p*r)//(q + r)'\n"
    "  p\n",
    .fewest_operands = 1,
    .most_operands = 1,
    .run = run,
};
