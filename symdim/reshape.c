#include "reshape_step.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { MAX_SPECS = 1000 };

static const sd_shape absent = {SD_NO_RANK, NULL};

/* Hands out symbols whose names the user has not taken. */
struct namer {
    const char *letters, *stem; /* single letters first, then the stem and a number */
    int64_t low;
    int number;
};

struct job {
    sd_ctx *cx;
    const struct arguments *arguments;
    sd_dialect dialect;
    sd_shape operand;
    struct namer unknowns, indices;
    sd_expr index[SD_MAX_RANK];
    int index_count;
};

static sd_expr fresh_symbol(sd_ctx *cx, struct namer *namer)
{
    size_t known = sd_ctx_symbols(cx, NULL, 0);
    while (sd_status(cx) == SD_OK) {
        char name[32] = {*namer->letters};
        if (*namer->letters)
            namer->letters++;
        else
            snprintf(name, sizeof name, "%s%d", namer->stem, namer->number++);
        sd_expr symbol = sd_symbol_at_least(cx, name, namer->low);
        if (sd_status(cx) == SD_ERR_ARGUMENT) /* taken, with another bound */
            sd_clear_error(cx);
        if (sd_ctx_symbols(cx, NULL, 0) > known)
            return symbol;
    }
    return SD_POISON;
}

/* ---- Options ---- */

static sd_dialect dialect_named(sd_ctx *cx, const char *name)
{
    char known[512] = "";
    for (sd_dialect dialect = 0; sd_dialect_name(dialect); dialect++) {
        if (!strcasecmp(name, sd_dialect_name(dialect)))
            return dialect;
        size_t used = strlen(known);
        snprintf(known + used, sizeof known - used, "%s%s", dialect % 7 ? " " : "\n  ",
                 sd_dialect_name(dialect));
    }
    complain(cx, "there is no dialect '%s'; these are known:%s", sd_printable(cx, name), known);
    return SD_DIALECT_ONNX;
}

/* The dialect that reads the same codes from the right, or the dialect itself if there is none. */
static sd_dialect reversed(sd_dialect dialect)
{
    return dialect == SD_DIALECT_MXNET      ? SD_DIALECT_MXNET_REVERSE
           : dialect == SD_DIALECT_MXNET_NP ? SD_DIALECT_MXNET_NP_REVERSE
                                            : dialect;
}

/* Fails if the option is given and either does not suit the dialect or has several specs. */
static void check_option(const struct job *job, const char *name, bool suits, const char *dialects)
{
    if (!option(job->arguments, name))
        return;
    if (!suits)
        complain(job->cx, "--%s goes with --dialect %s", name, dialects);
    if (job->arguments->operand_count > 2 && *option(job->arguments, name))
        complain(job->cx, "--%s goes with only one SPEC", name);
}

static void choose_dialect(struct job *job)
{
    const struct arguments *arguments = job->arguments;
    const char *name = option(arguments, "dialect");
    sd_dialect dialect = name                         ? dialect_named(job->cx, name)
                         : option(arguments, "order") ? SD_DIALECT_NGRAPH
                         : option(arguments, "like")  ? SD_DIALECT_MXNET
                                                      : SD_DIALECT_ONNX;
    job->dialect = option(arguments, "reverse") ? reversed(dialect) : dialect;
    check_option(job, "reverse", job->dialect != dialect, "mxnet or mxnet-np");
    check_option(job, "order", dialect == SD_DIALECT_NGRAPH, "ngraph");
    check_option(job, "like", job->dialect == SD_DIALECT_MXNET, "mxnet, and no --reverse");
    check_option(job, "gradient", dialect == SD_DIALECT_CAFFE2, "caffe2");
    check_option(job, "shape-input", dialect == SD_DIALECT_PADDLE || dialect == SD_DIALECT_CAFFE2,
                 "paddle or caffe2");
}

static sd_shape parse_list(sd_ctx *cx, const char *text, const char *what)
{
    if (!text || sd_status(cx) != SD_OK)
        return absent;
    sd_shape list = sd_parse_shape(cx, text);
    blame(cx, what);
    return list;
}

static sd_reshape reshape_in_order(sd_ctx *cx, sd_shape input, const char *text, sd_shape sizes)
{
    sd_shape axes = parse_list(cx, text, "--order");
    int order[SD_MAX_RANK];
    if (axes.rank != input.rank)
        complain(cx, "--order must list each of the input's %d axes", input.rank);
    for (int i = 0; i < axes.rank; i++) {
        int64_t axis = 0;
        if (!sd_to_int(cx, axes.dims[i], &axis) || axis < INT_MIN || axis > INT_MAX)
            complain(cx, "entry %d of --order is not the number of an axis", i);
        order[i] = (int)axis;
    }
    return sd_reshape_in_order(cx, input, order, sizes);
}

static sd_reshape reshape_like(sd_ctx *cx, sd_shape input, const char *text, sd_shape other)
{
    int bounds[] = {0, input.rank, 0, other.rank};
    for (int i = 0; i < 4; i++) {
        char *end;
        long long bound = strtoll(text, &end, 10);
        if (*end != ":,:"[i] || bound < INT_MIN || bound > INT_MAX) {
            complain(cx, "--like takes two ranges of axes, as in 0:1,0:2 or -1:,:");
            return NULL;
        }
        bounds[i] = end == text ? bounds[i] : (int)bound;
        text = end + 1;
    }
    return sd_reshape_like(cx, input, bounds[0], bounds[1], other, bounds[2], bounds[3]);
}

/* ---- One step ---- */

static sd_reshape reshape_once(const struct job *job, sd_shape input, sd_shape spec)
{
    const char *order = option(job->arguments, "order"), *like = option(job->arguments, "like");
    if (job->dialect == SD_DIALECT_PADDLE || job->dialect == SD_DIALECT_CAFFE2)
        return sd_reshape_by_either(job->cx, job->dialect, input, spec, job->operand);
    return order  ? reshape_in_order(job->cx, input, order, spec)
           : like ? reshape_like(job->cx, input, like, spec)
                  : sd_reshape_by(job->cx, job->dialect, input, spec);
}

static void translate(sd_ctx *cx, struct step *step, sd_dialect target)
{
    step->has_translation = true;
    step->target = target;
    step->translation = sd_reshape_translate(cx, step->reshape, target);
    if (step->translation.rank != SD_NO_RANK || reversed(target) == target)
        return;
    step->translation = sd_reshape_translate(cx, step->reshape, reversed(target));
    step->target = step->translation.rank == SD_NO_RANK ? target : reversed(target);
}

static sd_shape index_of_rank(struct job *job, int rank)
{
    while (job->index_count < rank)
        job->index[job->index_count++] = fresh_symbol(job->cx, &job->indices);
    return (sd_shape){rank, job->index};
}

static void answer_questions(struct job *job, struct step *step)
{
    sd_ctx *cx = job->cx;
    sd_reshape reshape = step->reshape;
    sd_reshape_order(cx, reshape, step->order);
    if (option(job->arguments, "indices")) {
        step->has_indices = true;
        step->input_index = index_of_rank(job, sd_reshape_input(cx, reshape).rank);
        step->output_index = index_of_rank(job, sd_reshape_output(cx, reshape).rank);
        step->to_output = sd_reshape_output_index(cx, reshape, step->input_index);
        step->to_input = sd_reshape_input_index(cx, reshape, step->output_index);
    }
    if (option(job->arguments, "groups")) {
        step->group_count = sd_reshape_groups(cx, reshape, step->input_groups, step->output_groups);
        step->in_place = sd_reshape_in_place(cx, reshape);
    }
    if (option(job->arguments, "to"))
        translate(cx, step, dialect_named(cx, option(job->arguments, "to")));
}

/* Works out a step, and makes its conditions facts for those after it. */
static void take_step(struct job *job, sd_shape input, sd_shape spec, struct step *step)
{
    sd_ctx *cx = job->cx;
    step->reshape = reshape_once(job, input, spec);
    answer_questions(job, step);
    size_t count = sd_reshape_conditions(cx, step->reshape, NULL, 0);
    step->conds = (sd_cond *)calloc(count + 1, sizeof(sd_cond));
    if (!step->conds) {
        complain(cx, "out of memory");
        return;
    }
    step->cond_count = sd_reshape_conditions(cx, step->reshape, step->conds, count);
    for (size_t i = 0; i < step->cond_count; i++)
        sd_assume(cx, step->conds[i]);
    if ((step->has_gradient = option(job->arguments, "gradient")))
        step->gradient = sd_reshape_output(
            cx, sd_reshape_by_either(cx, SD_DIALECT_CAFFE2, sd_reshape_output(cx, step->reshape),
                                     absent, input));
}

/* ---- The whole chain ---- */

/* The library would make symbols of PaddlePaddle's unknown dims too, but with no names to print. */
static sd_shape name_unknowns(struct job *job, sd_shape input, sd_expr *dims)
{
    for (int axis = 0; axis < input.rank; axis++) {
        bool unknown = job->dialect == SD_DIALECT_PADDLE && input.dims[axis] == sd_int(job->cx, -1);
        dims[axis] = unknown ? fresh_symbol(job->cx, &job->unknowns) : input.dims[axis];
    }
    return (sd_shape){input.rank, dims};
}

static void take_steps(struct job *job, struct step *steps, size_t count)
{
    sd_ctx *cx = job->cx;
    const struct arguments *arguments = job->arguments;
    /* All is parsed first, so that the names we make up differ from the user's. */
    sd_shape shape = parse_list(cx, arguments->operands[0], "SHAPE"), specs[MAX_SPECS] = {absent};
    for (size_t i = 1; i < arguments->operand_count; i++)
        specs[i - 1] = parse_list(cx, arguments->operands[i], "SPEC");
    job->operand = parse_list(cx, option(arguments, "shape-input"), "--shape-input");
    sd_expr dims[SD_MAX_RANK];
    shape = name_unknowns(job, shape, dims);
    for (size_t i = 0; i < count && sd_status(cx) == SD_OK; i++) {
        take_step(job, shape, specs[i], &steps[i]);
        shape = sd_reshape_output(cx, steps[i].reshape);
    }
}

static enum exit_status run(const struct arguments *arguments)
{
    sd_ctx *cx = arguments->cx;
    struct job job = {cx, arguments, .unknowns = {"", "unk__", 1}, .indices = {"ijklpqrs", "i", 0}};
    choose_dialect(&job);
    if (arguments->operand_count < 2 && !option(arguments, "shape-input"))
        complain(cx, "too few operands\nusage: symdim reshape [OPTION]... SHAPE SPEC...");
    size_t count = arguments->operand_count < 2 ? 1 : arguments->operand_count - 1;
    struct step *steps = calloc(count, sizeof *steps);
    if (!steps) {
        complain(cx, "out of memory");
        return EXIT_TROUBLE;
    }
    take_steps(&job, steps, count);
    if (arguments->json && sd_status(cx) == SD_OK)
        print_steps_as_json(cx, steps, count);
    enum exit_status status = EXIT_DONE;
    for (size_t i = 0; i < count; i++) {
        if (!arguments->json && sd_status(cx) == SD_OK)
            print_step(cx, &steps[i]);
        if (steps[i].translation.rank == SD_NO_RANK)
            status = EXIT_UNDECIDED;
        free((void *)steps[i].conds);
    }
    free(steps);
    return status;
}

static const struct flag flags[] = {
    {"dialect", "NAME",
     "onnx (the default), onnx-allowzero, numpy, torch,\n"
     "mxnet, mxnet-np, paddle, caffe2, ngraph, openvino\nor merge-dims"},
    {"reverse", NULL, "mxnet, mxnet-np: read from the right"},
    {"like", "RANGES",
     "mxnet's reshape_like: SPEC is another shape, and\n0:1,0:2 puts SPEC[0:2] in place of "
     "SHAPE[0:1]"},
    {"order", "AXES", "ngraph: read the input's axes in this order"},
    {"shape-input", "SPEC", "paddle, caffe2: a spec given as an input"},
    {"gradient", NULL, "caffe2: show old_shape and the reshape back to it"},
    {"indices", NULL, "show where each element goes, and comes from"},
    {"groups", NULL, "show which axes merge or split, and whether\nthe elements stay in place"},
    {"to", "NAME",
     "find a constant spec of that dialect that does\nthe same; exit 3 if none is found"},
    {NULL},
};

const struct command reshape_command = {
    "reshape",
    "SHAPE SPEC...",
    "work out a reshape in any framework's language",
    "Reshapes SHAPE by each SPEC in turn, and prints each result with the conditions\n"
    "that it adds. Exits 1 if no sizes allow the reshape.\n\n"
    "  $ symdim reshape '[n]' '[-1, 2]'\n"
    "  [n//2, 2]\n"
    "  requires n % 2 == 0\n",
    flags,
    .fewest_operands = 1,
    .most_operands = 1 + MAX_SPECS,
    .run = run,
};
