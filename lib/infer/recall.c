#include "infer/recall.h"

enum { MAX_KEPT_TENSORS = 1 << 16 };

void recall_keep(sd_ctx *cx, struct recall *recall, struct question question,
                 const sd_tensor *tensors)
{
    size_t count = (size_t)question.input_count + question.output_count;
    if (recall->tensors.count + count > MAX_KEPT_TENSORS)
        recall_free(cx, recall);
    if (!vec_reserve(cx, &recall->tensors, count + 1) || !vec_reserve(cx, &recall->questions, 1) ||
        !table_insert(cx, &recall->table, question.hash, (uint32_t)recall->questions.count + 1))
        return;
    question.first_tensor = (uint32_t)recall->tensors.count;
    recall->questions.at[recall->questions.count++] = question;
    for (size_t i = 0; i < count; i++)
        recall->tensors.at[recall->tensors.count++] = tensors[i];
}

void recall_free(sd_ctx *cx, struct recall *recall)
{
    table_free(cx, &recall->table);
    vec_free(cx, &recall->questions);
    vec_free(cx, &recall->tensors);
}
