/* Operators on text. */
#include "rule/cost.h"
#include "rule/operands.h"

/* If no word is left, the result is one empty string. */
static void string_normalizer(sd_node *n)
{
    sd_shape x = input_ranked(n, 0, 1, 2);
    sd_expr words = from_end(x, 1);
    if (attr_count(n, "stopwords"))
        words = unknown_up_to(n, words, n->cause);
    output_shape(n, 0, with_dim(n, x, x.rank - 1, sd_max(n->cx, words, ONE)));
}

static void string_split(sd_node *n)
{
    sd_shape x = input_shape(n, 0);
    output_shape(n, 0, joined(n, x, SHAPE(unknown(n, n->cause))));
    output_shape(n, 1, x);
}

/* Each row becomes a count for each n-gram, at the place that ngram_indexes gives it. */
static void tf_idf_vectorizer(sd_node *n)
{
    sd_shape x = input_ranked(n, 0, 0, 2);
    struct list places = attr_list(n, "ngram_indexes");
    sd_expr width = ZERO;
    for (int i = 0; i < places.count; i++)
        width = sd_max(n->cx, width, sd_add(n->cx, places.at[i], ONE));
    output_shape(n, 0, x.rank == 2 ? SHAPE(x.dims[0], width) : SHAPE(width));
}

/* An empty input gets no axis of tokens. */
static void tokenizer(sd_node *n)
{
    sd_shape x = input_ranked(n, 0, 1, 2);
    if (assume(n, sd_product(n->cx, x), SD_GE, ONE))
        output_shape(n, 0, joined(n, x, SHAPE(unknown(n, n->cause))));
    else
        give_up(n, "the input may be empty");
}

static void murmur_hash(sd_node *n)
{
    output_type(n, 0, attr_int(n, "positive", 1) ? SD_UINT32 : SD_INT32);
    like_input(n);
}

/* A row for each word, with a column for each filter. */
static void word_conv_embedding(sd_node *n)
{
    sd_expr words = input_ranked(n, 0, 2, 2).dims[0];
    output_shape(n, 0, SHAPE(words, input_ranked(n, 1, 4, 4).dims[0]));
}

static const struct rule_row rows[] = {
    {"RegexFullMatch", .infer = like_input, .types = {SD_BOOL}, .since = 20},
    {"StringConcat", .infer = broadcast_inputs, .types = {SD_STRING}, .alike = ALL_INPUTS,
     .since = 20},
    {"StringNormalizer", .infer = string_normalizer, .types = {SD_STRING}, .since = 10},
    {"StringSplit", .infer = string_split, .types = {SD_STRING, SD_INT64}, .since = 20},
    {"TfIdfVectorizer", .infer = tf_idf_vectorizer, .types = {SD_FLOAT32}, .since = 9},
    {"MurmurHash3", MICROSOFT, .infer = murmur_hash},
    {"Tokenizer", MICROSOFT, .infer = tokenizer, .types = {SD_STRING}},
    {"WordConvEmbedding", MICROSOFT, .infer = word_conv_embedding, .cost = no_formula,
     .types = {LIKE(1)}, .alike = INPUT(1) | INPUT(2) | INPUT(3)},
};

const struct family strings_family = {"Text", rows, COUNT_OF(rows)};
