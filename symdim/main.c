#include "command.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

static const struct command *const commands[] = {
    &simplify_command, &prove_command, &reshape_command, &infer_command, &check_command,
    &explain_command,  &fold_command,  &sizes_command,   &cost_command,  NULL,
};

static void print_overview(FILE *out)
{
    fputs("usage: symdim COMMAND [OPTION]... OPERAND...\n\n"
          "Exact symbolic dimensions for tensors and ONNX models.\n\nCommands:\n",
          out);
    for (const struct command *const *command = commands; *command; command++)
        fprintf(out, "  %-9s %s\n", (*command)->name, (*command)->summary);
    fputs("\n'symdim COMMAND --help' tells more; 'symdim --version' gives the version.\n"
          "Exit status: 0 done or proved, 1 the answer is no, 2 trouble, 3 undecided.\n",
          out);
}

static enum exit_status run(sd_ctx *cx, const struct command *command, int argc, char **argv)
{
    struct arguments arguments = {cx};
    enum exit_status status = EXIT_DONE;
    if (parse_arguments(command, argc, argv, &arguments)) {
        if (option(&arguments, "help"))
            print_help(command);
        else if (reads_model(command, &arguments) ||
                 (apply_ranges(&arguments, NULL) && apply_assumptions(&arguments, NULL)))
            status = command->run(&arguments);
    }
    free((void *)arguments.operands);
    free(arguments.settings);
    return status;
}

static enum exit_status dispatch(sd_ctx *cx, int argc, char **argv)
{
    if (argc < 2) {
        print_overview(stderr);
        return EXIT_TROUBLE;
    }
    for (const struct command *const *command = commands; *command; command++)
        if (!strcmp(argv[1], (*command)->name))
            return run(cx, *command, argc - 1, argv + 1);
    if (!strcmp(argv[1], "--help") || !strcmp(argv[1], "-h") || !strcmp(argv[1], "help"))
        print_overview(stdout);
    else if (!strcmp(argv[1], "--version"))
        printf("symdim %s\n", sd_version());
    else
        complain(cx, "there is no command '%s'; see 'symdim --help'", sd_printable(cx, argv[1]));
    return EXIT_DONE;
}

int main(int argc, char **argv)
{
    sd_ctx *cx = sd_ctx_new();
    enum exit_status status = EXIT_TROUBLE;
    if (start_process(&argc, &argv))
        status = dispatch(cx, argc, argv);
    else
        complain(cx, "out of memory");
    if (fflush(stdout) || ferror(stdout))
        complain(cx, "cannot write the output: %s", strerror(errno));
    if (sd_status(cx) != SD_OK) {
        fprintf(stderr, "symdim: %s\n", sd_message(cx));
        status = sd_status(cx) == SD_ERR_IMPOSSIBLE ? EXIT_NO : EXIT_TROUBLE;
    }
    sd_ctx_free(cx);
    return (int)status;
}
