/* Fails each allocation in turn. A task must then report that or give its usual answer, must leak
 * nothing, and must give its usual answer when it is tried again in the same context. */
#include "base/context.h"
#include "support/test.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define CONTROL "test/data/control.onnx"

/* LARGE is more than a small graph reserves, and less than the chunk that would follow it. */
enum { LARGE = 3 << 19, ARENA_STEP = 96 };

/* ---- The allocator, which onnx.mk has the linker put in place ---- */

static long until_failure; /* allocations; negative once one has failed, or if none is to */
static size_t smallest_to_fail;
static long live_blocks;

// NOLINTBEGIN(bugprone-reserved-identifier): the linker's names
void *__real_realloc(void *block, size_t size), __real_free(void *block);
void *__wrap_malloc(size_t size), *__wrap_calloc(size_t count, size_t size);
void *__wrap_realloc(void *block, size_t size), __wrap_free(void *block);

void *__wrap_realloc(void *block, size_t size)
{
    if (until_failure > 0 && size >= smallest_to_fail && !--until_failure) {
        until_failure = -1;
        return NULL;
    }
    live_blocks += !block;
    return __real_realloc(block, size);
}

void *__wrap_malloc(size_t size)
{
    return __wrap_realloc(NULL, size);
}

void *__wrap_calloc(size_t count, size_t size)
{
    void *block = __wrap_realloc(NULL, count * size);
    return block ? memset(block, 0, count * size) : NULL;
}

void __wrap_free(void *block)
{
    live_blocks -= block != NULL;
    __real_free(block);
}
// NOLINTEND(bugprone-reserved-identifier)

/* ---- Answers, as text ---- */

enum { ANSWER_SIZE = 1 << 14 };
static char answer[ANSWER_SIZE];

/* A second inference in a context numbers its unknowns anew, so those numbers are left out. */
static void say(const char *text)
{
    size_t size = strlen(answer);
    for (text = text ? text : "NULL"; *text && size + 2 < ANSWER_SIZE; text++)
        if (!strchr("0123456789", *text) || size < 2 || memcmp(answer + size - 2, "__", 2) != 0)
            answer[size++] = *text;
    memcpy(answer + size, ";", 2);
}

static void say_number(long long number)
{
    char digits[24];
    snprintf(digits, sizeof digits, "%lld", number);
    say(digits);
}

static void say_notes(sd_ctx *c, sd_notes notes)
{
    for (size_t i = 0; i < sd_notes_count(notes); i++) {
        sd_note note = sd_notes_at(notes, i);
        say(sd_note_text(note));
        say(sd_note_node(note));
        say(sd_note_dim(note) ? sd_text(c, sd_note_dim(note)) : NULL);
    }
}

static void say_tensors(sd_ctx *c, sd_model *model)
{
    for (size_t i = 0; i < sd_model_tensor_count(model); i++) {
        say(sd_model_tensor_name(model, i));
        say(sd_tensor_text(c, sd_model_tensor(model, i)));
    }
}

/* ---- Tasks ---- */

static void parse(sd_ctx *c)
{
    sd_expr e = sd_parse(c, "(a*b + a*c)//(b + c) + min(h, 2**70)*((w + 1)//2 % 3) + 'x:0'");
    sd_expr a = sd_symbol(c, "a"), value = sd_parse(c, "(p + q + 1)**4");
    say(sd_text(c, sd_substitute(c, e, 1, &a, &value)));
    say(sd_text(c, sd_operand(c, e, 1)));
    say(sd_shape_text(c, sd_parse_shape(c, "[floor(w/2 - 1/2) + 1, max(a, b)]")));
}

static void prove(sd_ctx *c)
{
    if (!sd_push(c))
        return;
    sd_assume(c, sd_parse_cond(c, "h % 16 == 0 and s + p <= 512"));
    say_number(sd_prove(c, sd_parse_cond(c, "(h + 7)//8*8 == h and (n**3 - n) % 6 == 0")));
    say_number(sd_prove(c, sd_parse_cond(c, "s*p < 1000 or 3*s + 5*p != 700")));
    say(sd_text(c, sd_counterexample(c, sd_parse(c, "3*s + 5*p"))));
    say(sd_text(c, sd_simplify(c, sd_parse(c, "min(s, 512) + h//4*4"))));
    sd_expr low = SD_POISON, high = SD_POISON;
    sd_bounds(c, sd_parse(c, "2*s - p"), &low, &high);
    say(sd_text(c, high));
    sd_pop(c);
}

static void reshape(sd_ctx *c)
{
    sd_shape input = sd_parse_shape(c, "[a, b, 6]");
    sd_reshape made = sd_reshape_by(c, SD_DIALECT_ONNX, input, sd_parse_shape(c, "[0, -1, 4]"));
    sd_cond needed = NULL;
    int inputs[3], outputs[3];
    say(sd_shape_text(c, sd_reshape_output(c, made)));
    say_number((long long)sd_reshape_conditions(c, made, &needed, 1));
    say(sd_cond_text(c, needed));
    say_number(sd_reshape_groups(c, made, inputs, outputs));
    say(sd_shape_text(c, sd_reshape_output_index(c, made, sd_parse_shape(c, "[i, j, k]"))));
    say(sd_shape_text(c, sd_reshape_translate(c, made, SD_DIALECT_MXNET)));
}

static void infer_node(sd_ctx *c)
{
    if (!sd_push(c))
        return;
    sd_node *node = sd_node_new(c, "", "Conv", 0, 1);
    sd_node_add_input(node, sd_tensor_new(c, SD_FLOAT32, sd_parse_shape(c, "[n, 3, h]")));
    sd_node_add_input(node, sd_tensor_new(c, SD_FLOAT32, sd_parse_shape(c, "[8, 3, 5]")));
    sd_node_set_ints(node, "strides", 1, (int64_t[]){2});
    sd_node_infer(node);
    say(sd_tensor_text(c, sd_node_output(node, 0)));
    say_notes(c, sd_node_notes(node, SD_REQUIRES));
    sd_node_free(node);
    sd_pop(c);
}

static void infer(sd_ctx *c, sd_model *model)
{
    say_tensors(c, model);
    for (sd_topic topic = SD_REQUIRES; topic <= SD_WARNINGS; topic++)
        say_notes(c, sd_model_notes(model, topic));
}

static void question(sd_ctx *c, sd_model *model)
{
    size_t index = 0;
    say_notes(c, sd_model_check(model));
    sd_model_find(model, "next", &index);
    sd_model_find(model, "small", &index);
    say_notes(c, sd_model_explain(model, index, 0));
    if (!sd_push(c))
        return;
    sd_model_assume(model);
    say_number(sd_prove(c, sd_model_parse_cond(model, "found[1] <= 4*rows[0]")));
    sd_pop(c);
}

static void compile(sd_ctx *c, sd_model *model)
{
    (void)c;
    size_t first_dims[64] = {0}, index = 0;
    int64_t frame[256];
    sd_model_find(model, "grown", &index);
    sd_evaluator *evaluator = sd_model_compile(model, first_dims);
    if (sd_evaluator_run(evaluator, (int64_t[]){6, 5}, frame, NULL) == SD_OK)
        say_number(frame[sd_evaluator_slots(evaluator)[first_dims[index]]]);
    sd_evaluator_free(evaluator);
}

static void write_back(sd_ctx *c, sd_model *model)
{
    size_t size;
    sd_model_set(model, "w[0]", sd_parse(c, "n + 1"));
    const void *bytes = sd_model_to_bytes(model, 0, &size);
    sd_model *again = sd_model_from_bytes(c, bytes, size);
    say_notes(c, sd_model_check(again));
    sd_model_free(again);
    say_number(sd_model_save(model, "/dev/null", 0));
}

/* With no memory for a diagnosis the message is plainer, so only the kind of error is said. */
static void refuse(sd_ctx *c, sd_model *model)
{
    sd_model_set(model, "n", sd_int(c, 5));
    say_number(sd_model_infer(model));
    say_number(c && recover(c, SD_ERR_IMPOSSIBLE));
}

static const struct task {
    void (*plain)(sd_ctx *);
    void (*on_model)(sd_ctx *, sd_model *);
    const char *words; /* of the answer */
} tasks[] = {
    {parse, NULL, "[(w + 1)//2, max(a, b)]"},
    {prove, NULL, "1;2;700;h + s;1021;"},
    {reshape, NULL, "b % 2 == 0"},
    {infer_node, NULL, "float32 [n, 8, (h - 3)//2];h >= 5"},
    {NULL, infer, "rows;float32 [n//2, 4]"},
    {NULL, question, "declared n + 1 but is n + w_0"},
    {NULL, compile, "36;"},
    {NULL, write_back, "confirmed"},
    {NULL, refuse, "0;1;"},
};

static sd_error perform(const struct task *task, sd_ctx *c)
{
    *answer = '\0';
    sd_model *model = task->plain ? NULL : sd_model_open(c, CONTROL);
    if (task->plain)
        task->plain(c);
    else
        task->on_model(c, model);
    sd_model_free(model);
    return sd_status(c);
}

/* Most objects come from the context's arena, which seldom allocates. This makes it fail to grow
 * once `room` bytes are used. */
static void limit_arena(sd_ctx *c, size_t room)
{
    arena_alloc(c, &c->arena, LARGE);
    c->arena.next -= room;
    c->arena.left = room;
    smallest_to_fail = LARGE;
    until_failure = 1;
}

/* Check allocates as it asserts, so this only says what went wrong. */
static const char *fault_at(const struct task *task, long step, bool in_arena, const char *usual)
{
    long blocks = live_blocks;
    smallest_to_fail = 0;
    until_failure = in_arena ? 0 : step;
    sd_ctx *c = sd_ctx_new();
    if (in_arena)
        limit_arena(c, (size_t)step * ARENA_STEP);
    sd_error error = perform(task, c);
    const char *fault = NULL;
    if (error != SD_ERR_MEMORY && (error || strcmp(answer, usual) != 0))
        fault = "a wrong answer";
    if (!fault && c && until_failure < 0) {
        sd_clear_error(c);
        fault = perform(task, c) || strcmp(answer, usual) != 0 ? "a wrong answer afterwards" : NULL;
    }
    sd_ctx_free(c);
    return fault ? fault : live_blocks != blocks ? "a leak" : NULL;
}

static void fail_in_turn(const struct task *task, bool in_arena)
{
    static char usual[ANSWER_SIZE];
    ck_assert_int_eq(perform(task, cx), SD_OK);
    ck_assert_msg(strstr(answer, task->words), "%s", answer);
    memcpy(usual, answer, sizeof usual);
    for (long step = 1, reached = 1; reached; step++) {
        const char *fault = fault_at(task, step, in_arena, usual);
        reached = until_failure < 0;
        until_failure = 0;
        ck_assert_msg(!fault, "%s at step %ld: %.2000s", fault, step, answer);
        ck_assert(reached || step > 3);
    }
}

START_TEST(each_allocation_may_fail)
{
    fail_in_turn(&tasks[_i], false);
}
END_TEST

START_TEST(the_arena_may_run_out_anywhere)
{
    fail_in_turn(&tasks[_i], true);
}
END_TEST

void add_tests(TCase *tests)
{
    add_table_test(tests, each_allocation_may_fail, tasks);
    add_table_test(tests, the_arena_may_run_out_anywhere, tasks);
}
