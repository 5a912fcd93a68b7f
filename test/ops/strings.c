#include "support/node.h"

static const struct node_case cases[] = {
    {"StringConcat", "string [a, 1]; string [b]", "string [a, b]"},
    {"RegexFullMatch pattern=a", "string [n]", "bool [n]"},
    {"StringNormalizer", "string [1, n]", "string [1, n]"},
    {"StringNormalizer stopwords=the", "string [n]", "string [?]"},
    {"StringSplit outputs=2", "string [a, b]", "string [a, b, ?]; int64 [a, b]"},
    {"TfIdfVectorizer ngram_indexes=1,6,0", "int64 [b, n]", "[b, 7]"},
    {"com.microsoft:Tokenizer", "string [z]", "string [z, ?]; assumes z >= 1"},
    {"com.microsoft:MurmurHash3", "int32 [n]", "uint32 [n]"},
};

NODE_TESTS(cases)
