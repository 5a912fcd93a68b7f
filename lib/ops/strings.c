/* Operators on text. */
#include "ops/operands.h"

/* If no word is left, the result is one empty string. */
static void string_normalizer(sd_ctx *cx, sd_node *n)
{
    sd_shape x = input_ranked(n, 0, 1, 2);
    sd_expr words = from_end(x, 1);
    if (attr_count(n, "stopwords"))
        words = unknown_up_to(n, words);
    output_shape(n, 0, with_dim(n, x, x.rank - 1, sd_max(cx, words, ONE)));
}

static void string_split(sd_ctx *cx, sd_node *n)
{
    (void)cx;
    sd_shape x = input_shape(n, 0);
    output_shape(n, 0, joined(n, x, SHAPE(unknown(n, DEPENDS_ON_DATA))));
    output_shape(n, 1, x);
}

/* Each row becomes a count for each n-gram, at the place that ngram_indexes gives it. */
static void tf_idf_vectorizer(sd_ctx *cx, sd_node *n)
{
    sd_shape x = input_ranked(n, 0, 0, 2);
    struct list places = attr_list(n, "ngram_indexes");
    sd_expr width = ZERO;
    for (int i = 0; i < places.count; i++)
        width = sd_max(cx, width, sd_add(cx, places.at[i], ONE));
    output_shape(n, 0, x.rank == 2 ? SHAPE(x.dims[0], width) : SHAPE(width));
}

/* An empty input gets no axis of tokens. */
static void tokenizer(sd_ctx *cx, sd_node *n)
{
    sd_shape x = input_ranked(n, 0, 1, 2);
    if (assume(n, sd_product(cx, x), SD_GE, ONE))
        output_shape(n, 0, joined(n, x, SHAPE(unknown(n, DEPENDS_ON_DATA))));
    else
        give_up(n, "the input is empty");
}

static void murmur_hash(sd_ctx *cx, sd_node *n)
{
    output_type(n, 0, attr_int(n, "positive", 1) ? SD_UINT32 : SD_INT32);
    like_input(cx, n);
}

/* A row for each word, with a column for each filter. */
static void word_conv_embedding(sd_ctx *cx, sd_node *n)
{
    (void)cx;
    sd_expr words = input_ranked(n, 0, 2, 2).dims[0];
    output_shape(n, 0, SHAPE(words, input_ranked(n, 1, 4, 4).dims[0]));
}

static const struct rule_row onnx_rows[] = {
    {"RegexFullMatch", like_input, "b"},          {"StringConcat", broadcast_inputs, "s"},
    {"StringNormalizer", string_normalizer, "s"}, {"StringSplit", string_split, "sl"},
    {"TfIdfVectorizer", tf_idf_vectorizer, "f"},  {NULL},
};

static const struct rule_row microsoft_rows[] = {
    {"MurmurHash3", murmur_hash, "?"},
    {"Tokenizer", tokenizer, "s"},
    {"WordConvEmbedding", word_conv_embedding, "1"},
    {NULL},
};

const struct family strings_family = {"Text", "", onnx_rows};
const struct family microsoft_strings_family = {"Text", "com.microsoft", microsoft_rows};
