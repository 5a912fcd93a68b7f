/* Models from and to files, where "-" is standard input or output. */
#include "command.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

enum { FIRST_READ = 1 << 16, MAX_PIPED = INT32_MAX /* protobuf's own limit */ };

/* A model does not copy its bytes, so these stay until the command ends. */
static char *input;
static size_t input_size;

static void read_input(sd_ctx *cx)
{
    for (size_t room = FIRST_READ; !feof(stdin) && !sd_status(cx); room *= 2) {
        char *larger = realloc(input, room);
        if (!larger) {
            complain(cx, "out of memory");
            return;
        }
        input = larger;
        input_size += fread(input + input_size, 1, room - input_size, stdin);
        if (ferror(stdin))
            complain(cx, "%s", strerror(errno));
        if (input_size > MAX_PIPED)
            complain(cx, "it passes the limit of 2 GiB for a pipe");
    }
}

sd_model *open_model(sd_ctx *cx, const char *path)
{
    if (strcmp(path, "-") != 0 || sd_status(cx))
        return sd_model_open(cx, path);
    if (is_terminal(stdin))
        complain(cx, "it is a terminal; pipe a model in, or name its file");
    else
        read_input(cx);
    sd_model *model = sd_model_from_bytes(cx, input, input_size);
    blame(cx, "standard input");
    return model;
}

bool goes_to_standard_output(const struct arguments *arguments)
{
    const char *path = option(arguments, "output");
    if (!path || strcmp(path, "-") != 0)
        return false;
    if (arguments->json)
        complain(arguments->cx, "-o - and --json cannot share standard output");
    if (is_terminal(stdout))
        complain(arguments->cx,
                 "-o - would write a binary model to a terminal; redirect the output");
    return true;
}

bool save_model(const struct arguments *arguments, sd_model *model, unsigned flags)
{
    const char *path = option(arguments, "output");
    if (!goes_to_standard_output(arguments))
        return path ? sd_model_save(model, path, flags) : !sd_status(arguments->cx);
    size_t size;
    const void *bytes = sd_model_to_bytes(model, flags, &size);
    if (bytes)
        fwrite(bytes, 1, size, stdout); /* main reports a failure */
    return false;
}
