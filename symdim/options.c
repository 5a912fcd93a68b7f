/* Options: those that every subcommand takes, and the parsing of all. */
#include "command.h"

#include <getopt.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_FLAGS = 32, HELP_COLUMN = 25 };

static const struct flag common_flags[] = {
    {"assume", "FACT", "take a fact for granted, such as 'h % 32 == 0'"},
    {"range", "NAME=LOW:HIGH",
     "bound a name; either side may be left out;\nit is at least 1 unless LOW is given or is -inf"},
    {"json", NULL, "write JSON"},
    {"help", NULL, "show this help"},
    {NULL},
};

static size_t add_options(struct option *options, size_t count, const struct flag *flag)
{
    for (; flag && flag->name; flag++)
        options[count++] =
            (struct option){flag->name, flag->value ? required_argument : no_argument};
    return count;
}

/* -1,6 and -n//2 are operands. */
static bool is_option(const char *word)
{
    return !strncmp(word, "--", 2) || !strcmp(word, "-o") || !strcmp(word, "-h");
}

#define NO_BREAK_SPACE "\xc2\xa0"

/* Makes "batch = 2" into "batch=2", in place. */
static void close_up(char *text)
{
    char *equals = strrchr(text, '='), *end = equals;
    if (!equals)
        return;
    while (end > text &&
           (end[-1] == ' ' || (end - text > 1 && !strncmp(end - 2, NO_BREAK_SPACE, 2))))
        end -= end[-1] == ' ' ? 1 : 2;
    const char *value = equals + 1;
    while (*value == ' ' || !strncmp(value, NO_BREAK_SPACE, 2))
        value += *value == ' ' ? 1 : 2;
    *end = '=';
    memmove(end + 1, value, strlen(value) + 1);
}

static bool take_option(const struct command *command, const struct option *options, int argc,
                        char **argv, struct arguments *out)
{
    const char *word = sd_printable(out->cx, argv[optind]);
    int index = -1, found = getopt_long(argc, argv, "+:ho:", options, &index);
    for (int i = 0; options[i].name; i++)
        if ((found == 'h' || found == 'o') &&
            !strcmp(options[i].name, found == 'h' ? "help" : "output"))
            index = i;
    if (found == ':')
        return complain(out->cx, "%s needs a value", word);
    if (found == '?' || index < 0 || !options[index].name)
        return complain(out->cx, "%s has no option %s; see 'symdim %s --help'", command->name, word,
                        command->name);
    if (optarg && (!strcmp(options[index].name, "set") || !strcmp(options[index].name, "range")))
        close_up(optarg);
    out->settings[out->setting_count++] =
        (struct setting){options[index].name, options[index].has_arg ? optarg : ""};
    return true;
}

bool parse_arguments(const struct command *command, int argc, char **argv, struct arguments *out)
{
    struct option options[MAX_FLAGS] = {{0}};
    add_options(options, add_options(options, 0, command->flags), common_flags);
    out->operand_count = out->setting_count = 0;
    out->operands = calloc((size_t)argc, sizeof *out->operands);
    out->settings = calloc((size_t)argc, sizeof *out->settings);
    if (!out->operands || !out->settings) {
        complain(out->cx, "out of memory");
        return false;
    }
    for (bool ended = false; optind < argc;) {
        if (ended || !is_option(argv[optind]))
            out->operands[out->operand_count++] = argv[optind++];
        else if ((ended = !strcmp(argv[optind], "--")))
            optind++;
        else if (!take_option(command, options, argc, argv, out))
            return false;
    }
    out->json = option(out, "json");
    if (option(out, "help") || (out->operand_count >= command->fewest_operands &&
                                out->operand_count <= command->most_operands))
        return true;
    return complain(out->cx, "too %s operands\nusage: symdim %s [OPTION]... %s",
                    out->operand_count < command->fewest_operands ? "few" : "many", command->name,
                    command->operands);
}

const char *option(const struct arguments *arguments, const char *name)
{
    for (size_t i = arguments->setting_count; i--;)
        if (!strcmp(arguments->settings[i].name, name))
            return arguments->settings[i].value;
    return NULL;
}

/* A blank bound leaves `bound` as it is. */
static bool parse_bound(sd_ctx *cx, const char *text, sd_expr *bound)
{
    int64_t value;
    if (!text[strspn(text, " " NO_BREAK_SPACE)])
        return true;
    *bound = sd_parse(cx, text);
    return sd_to_int(cx, *bound, &value) || complain(cx, "a bound must be an integer of 64 bits");
}

/* Whether the text is `word`, give or take trailing and leading spaces. */
static bool is_word(const char *text, const char *word)
{
    text += strspn(text, " ");
    return !strncmp(text, word, strlen(word)) &&
           !text[strlen(word) + strspn(text + strlen(word), " ")];
}

/* Cuts up NAME=LOW:HIGH in place, declares the name, and returns its bounds as a fact. If `wide`,
 * a LOW above 1 is only part of that fact, and not of the name. */
static sd_cond parse_range(sd_ctx *cx, sd_model *model, char *text, bool wide)
{
    char *low_text = strrchr(text, '='), *high_text = low_text ? strchr(low_text, ':') : NULL;
    if (!high_text) {
        complain(cx, "expected NAME=LOW:HIGH, as in past=0:");
        return NULL;
    }
    *low_text++ = *high_text++ = '\0';
    const char *name = model ? sd_model_dim_name(model, text) : text;
    sd_expr low = SD_POISON, high = SD_POISON;
    int64_t lowest = 1;
    bool is_signed = is_word(low_text, "-inf");
    if ((!is_signed && !parse_bound(cx, low_text, &low)) ||
        (!is_word(high_text, "inf") && !parse_bound(cx, high_text, &high)))
        return NULL;
    sd_expr symbol = is_signed ? sd_symbol_signed(cx, name)
                     : low && sd_to_int(cx, low, &lowest)
                         ? sd_symbol_at_least(cx, name, wide && lowest > 1 ? 1 : lowest)
                         : sd_symbol(cx, name);
    sd_cond below = sd_compare(cx, symbol, SD_LE, high ? high : symbol);
    return wide && lowest > 1 ? sd_and(cx, sd_compare(cx, symbol, SD_GE, low), below) : below;
}

static void assume_range(sd_ctx *cx, sd_model *model, const char *text, bool wide)
{
    char *copy = strdup(text);
    if (!copy)
        complain(cx, "out of memory");
    else
        sd_assume(cx, parse_range(cx, model, copy, wide));
    free(copy);
}

static void apply_range(sd_ctx *cx, sd_model *model, const char *text)
{
    assume_range(cx, model, text, false);
}

void apply_wide_range(sd_ctx *cx, sd_model *model, const char *text)
{
    assume_range(cx, model, text, true);
}

static void apply_assumption(sd_ctx *cx, sd_model *model, const char *text)
{
    sd_assume(cx, model ? sd_model_parse_fact(model, text) : sd_parse_cond(cx, text));
}

bool apply_each(const struct arguments *arguments, sd_model *model, const char *flag,
                applier *apply)
{
    for (size_t i = 0; i < arguments->setting_count && !sd_status(arguments->cx); i++) {
        if (!strcmp(arguments->settings[i].name, flag + 2)) {
            apply(arguments->cx, model, arguments->settings[i].value);
            blame(arguments->cx, flag);
        }
    }
    return sd_status(arguments->cx) == SD_OK;
}

bool apply_ranges(const struct arguments *arguments, sd_model *model)
{
    return apply_each(arguments, model, "--range", apply_range);
}

bool apply_assumptions(const struct arguments *arguments, sd_model *model)
{
    return apply_each(arguments, model, "--assume", apply_assumption);
}

bool reads_model(const struct command *command, const struct arguments *arguments)
{
    return !strncmp(command->operands, "MODEL", strlen("MODEL")) || option(arguments, "model");
}

static void print_flags(const struct flag *flag)
{
    for (; flag && flag->name; flag++) {
        int width = printf("  %s--%s %s", strcmp(flag->name, "output") ? "" : "-o, ", flag->name,
                           flag->value ? flag->value : "");
        for (const char *line = flag->help; *line; width = 0) {
            int length = (int)strcspn(line, "\n");
            printf("%*s%.*s\n", width < HELP_COLUMN ? HELP_COLUMN - width : 1, "", length, line);
            line += length + (line[length] == '\n');
        }
    }
}

void print_help(const struct command *command)
{
    printf("usage: symdim %s [OPTION]... %s\n\n%s\nOptions:\n", command->name, command->operands,
           command->details);
    print_flags(command->flags);
    print_flags(common_flags);
}
