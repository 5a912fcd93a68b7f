/* Separate contexts, and one evaluator, in parallel threads. It is for ThreadSanitizer above all.
 */
#include "support/test.h"

#include <pthread.h>
#include <stdlib.h>

enum { THREADS = 4, ROUNDS = 8, MAX_TENSORS = 256 };

#define UNET "test/data/unet.onnx"

struct worker {
    pthread_t thread;
    int64_t number;
    const sd_evaluator *evaluator;
    size_t height_dim; /* of the output */
    int right;         /* rounds */
};

/* The output's height in a model that is inferred at that size, or -1. */
static int64_t inferred_height(int64_t height)
{
    sd_ctx *own = sd_ctx_new();
    sd_model *model = sd_model_open(own, UNET);
    size_t index = 0, size;
    int64_t found = -1;
    sd_model_set(model, "height", sd_int(own, height));
    sd_model_find(model, "52", &index);
    sd_shape shape = sd_tensor_shape(sd_model_tensor(model, index));
    sd_model_assume(model);
    sd_cond claim = sd_model_parse_cond(model, "width*2**70 % 2**74 == 0");
    if (sd_model_to_bytes(model, 0, &size) && sd_prove(own, claim) == SD_PROVED)
        sd_to_int(own, shape.dims[2], &found);
    sd_model_free(model);
    sd_ctx_free(own);
    return found;
}

static void *work(void *data)
{
    struct worker *worker = data;
    int64_t *frame = malloc(sd_evaluator_frame_size(worker->evaluator) * sizeof *frame);
    const uint32_t *slots = sd_evaluator_slots(worker->evaluator);
    for (int64_t round = 0; frame && round < ROUNDS; round++) {
        int64_t height = 16 * (1 + worker->number * ROUNDS + round), sizes[] = {1, height, 32};
        worker->right += sd_evaluator_run(worker->evaluator, sizes, frame, NULL) == SD_OK &&
                         frame[slots[worker->height_dim]] == height &&
                         inferred_height(height) == height;
    }
    free(frame);
    return NULL;
}

START_TEST(threads_share_only_the_evaluator)
{
    size_t first_dims[MAX_TENSORS], index;
    sd_model *model = sd_model_open(cx, UNET);
    ck_assert(sd_model_find(model, "52", &index) && sd_model_tensor_count(model) <= MAX_TENSORS);
    sd_evaluator *evaluator = sd_model_compile(model, first_dims);
    sd_model_free(model);
    struct worker workers[THREADS];
    for (int i = 0; i < THREADS; i++) {
        workers[i] = (struct worker){0, i, evaluator, first_dims[index] + 2};
        ck_assert(!pthread_create(&workers[i].thread, NULL, work, &workers[i]));
    }
    for (int i = 0; i < THREADS; i++)
        ck_assert(!pthread_join(workers[i].thread, NULL));
    sd_evaluator_free(evaluator);
    for (int i = 0; i < THREADS; i++)
        ck_assert_int_eq(workers[i].right, ROUNDS);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, threads_share_only_the_evaluator);
}
