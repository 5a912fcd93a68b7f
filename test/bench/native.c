/* Times symdim in process on one model, and prints the figures as JSON.
 *
 *   native infer MODEL      read, infer and write; and merely walking the protobuf fields
 *   native evaluate MODEL   all shapes for a new size, from the compiled evaluator
 *   native heap MODEL       one inference with its conditions, and the heap that it holds */
#include "onnx/onnx.h"

#include <malloc.h>
#include <math.h>
#include <stdlib.h>
#include <time.h>

enum { ROUNDS = 15, SIZES = 1000 };

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

static void check(sd_ctx *cx)
{
    if (sd_status(cx)) {
        fprintf(stderr, "%s\n", sd_message(cx));
        exit(EXIT_FAILURE);
    }
}

static void annotate(struct slice bytes)
{
    sd_ctx *cx = sd_ctx_new();
    sd_model *model = sd_model_from_bytes(cx, bytes.at, bytes.size);
    size_t size;
    sd_model_to_bytes(model, 0, &size);
    check(cx);
    sd_model_free(model);
    sd_ctx_free(cx);
}

enum kind { OTHER, LEAF, MODEL, GRAPH, NODE, ATTRIBUTE };

static enum kind message_in(enum kind outer, uint32_t tag)
{
    static const enum kind inner[][GRAPH_VALUE_INFO + 1] = {
        [MODEL] = {[MODEL_GRAPH] = GRAPH},
        [GRAPH] = {[GRAPH_NODE] = NODE, [GRAPH_INITIALIZER] = LEAF},
        [NODE] = {[NODE_ATTRIBUTE] = ATTRIBUTE},
        [ATTRIBUTE] = {[ATTR_TENSOR] = LEAF, [ATTR_GRAPH] = GRAPH}};
    return tag <= GRAPH_VALUE_INFO ? inner[outer][tag] : OTHER;
}

static size_t count_fields(const struct wire *wire, struct slice bytes, enum kind message)
{
    size_t count = 0;
    struct field field;
    FOR_FIELDS (wire, (struct message){bytes}, field) {
        enum kind inner = message_in(message, field.tag);
        count += 1 + (inner == OTHER ? 0 : count_fields(wire, field.data, inner));
    }
    return count;
}

static void time_inference(sd_ctx *cx, struct slice bytes)
{
    double infer = INFINITY, walk = INFINITY;
    size_t fields = 0;
    for (int round = 0; round < ROUNDS; round++) {
        double start = now();
        annotate(bytes);
        double middle = now();
        fields = count_fields(&(struct wire){cx, bytes.at}, bytes, MODEL);
        walk = fmin(walk, now() - middle);
        infer = fmin(infer, middle - start);
    }
    printf("{\"infer\": %g, \"walk\": %g, \"fields\": %zu}\n", infer, walk, fields);
}

/* Each run also copies every dim of every tensor out of the frame. The symbols all get one size, or
 * one gets twice that, as a mask over past and new tokens needs. Sizes that fail are left out. */
static void time_evaluation(sd_ctx *cx, struct slice bytes)
{
    sd_model *model = sd_model_from_bytes(cx, bytes.at, bytes.size);
    sd_evaluator *evaluator = sd_model_compile(model, NULL);
    size_t symbols = sd_model_symbols(model, NULL, 0), dims = 0, runs = 0;
    for (size_t i = 0; i < sd_model_tensor_count(model); i++)
        dims += (size_t)fmax(sd_tensor_shape(sd_model_tensor(model, i)).rank, 0);
    int64_t *sizes =
        heap_zeroed(cx, (symbols + dims + sd_evaluator_frame_size(evaluator)) * sizeof *sizes);
    check(cx);
    int64_t *shapes = sizes + symbols, *frame = shapes + dims;
    const uint32_t *slots = sd_evaluator_slots(evaluator);
    double best = INFINITY;
    for (size_t round = 0; round < SIZES * (symbols + 1); round++) {
        for (size_t i = 0; i < symbols; i++)
            sizes[i] = (int64_t)(1 + round % SIZES) * (i == round / SIZES ? 2 : 1);
        double start = now();
        if (sd_evaluator_run(evaluator, sizes, frame, NULL) != SD_OK)
            continue;
        for (size_t i = 0; i < dims; i++)
            shapes[i] = frame[slots[i]];
        best = fmin(best, now() - start);
        runs++;
    }
    printf("{\"evaluate\": %g, \"dims\": %zu, \"runs\": %zu}\n", runs ? best : 0, dims, runs);
    sd_evaluator_free(evaluator);
    sd_model_free(model);
}

static size_t heap_in_use(void)
{
    struct mallinfo2 heap = mallinfo2();
    return heap.uordblks + heap.hblkhd;
}

static void measure_heap(sd_ctx *cx, struct slice bytes)
{
    size_t before = heap_in_use();
    double start = now();
    sd_model *model = sd_model_from_bytes(cx, bytes.at, bytes.size);
    size_t conditions = sd_notes_count(sd_model_notes(model, SD_REQUIRES));
    check(cx);
    printf("{\"seconds\": %g, \"heap\": %zu, \"conditions\": %zu}\n", now() - start,
           heap_in_use() - before, conditions);
    sd_model_free(model);
}

int main(int argc, char **argv)
{
    sd_ctx *cx = sd_ctx_new();
    if (argc != 3)
        return EXIT_FAILURE;
    struct contents file = contents_open(cx, argv[2]);
    struct slice bytes = file.bytes;
    check(cx);
    if (!strcmp(argv[1], "infer"))
        time_inference(cx, bytes);
    else if (!strcmp(argv[1], "evaluate"))
        time_evaluation(cx, bytes);
    else
        measure_heap(cx, bytes);
    contents_close(cx, file);
    sd_ctx_free(cx);
    return EXIT_SUCCESS;
}
