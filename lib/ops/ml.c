/* Classical machine learning: the domain ai.onnx.ml. */
#include "rule/operands.h"

static sd_expr attr_length(sd_node *n, const char *name)
{
    return sd_int(n->cx, attr_count(n, name));
}

/* How many samples input 0 has. A vector is one sample. */
static sd_expr samples(sd_node *n)
{
    sd_shape x = input_shape(n, 0);
    return x.rank > 1 ? x.dims[0] : ONE;
}

/* ---- Features ---- */

static void array_feature_extractor(sd_node *n)
{
    sd_shape x = input_ranked(n, 0, 1, SD_MAX_RANK);
    sd_expr count = sd_product(n->cx, input_shape(n, 1));
    output_shape(n, 0, x.rank == 1 ? SHAPE(ONE, count) : with_dim(n, x, x.rank - 1, count));
}

static void feature_vectorizer(sd_node *n)
{
    struct list widths = attr_list(n, "inputdimensions");
    sd_expr width = ZERO;
    for (int i = 0; i < widths.count; i++)
        width = sd_add(n->cx, width, widths.at[i]);
    need(n, width, SD_GE, ZERO);
    output_shape(n, 0, SHAPE(samples(n), width));
}

static void one_hot_encoder(sd_node *n)
{
    sd_expr categories =
        sd_add(n->cx, attr_length(n, "cats_int64s"), attr_length(n, "cats_strings"));
    output_shape(n, 0, joined(n, input_shape(n, 0), SHAPE(categories)));
}

/* Strings become integers, and integers strings. */
static void category_mapper(sd_node *n)
{
    if (input_type(n, 0))
        output_type(n, 0, input_type(n, 0) == SD_STRING ? SD_INT64 : SD_STRING);
    like_input(n);
}

static void label_encoder(sd_node *n)
{
    if (n->opset < 2) {
        category_mapper(n);
        return;
    }
    if (find_attribute(n, "values_strings"))
        output_type(n, 0, SD_STRING);
    else if (find_attribute(n, "values_int64s"))
        output_type(n, 0, SD_INT64);
    else if (find_attribute(n, "values_floats"))
        output_type(n, 0, SD_FLOAT32);
    else
        output_type(n, 0, sd_tensor_dtype(sd_node_tensor(n, "values_tensor")));
    like_input(n);
}

/* ---- Maps ---- */

static void cast_map(sd_node *n)
{
    if (attr_is(n, "cast_to", "TO_FLOAT", "TO_FLOAT"))
        output_type(n, 0, SD_FLOAT32);
    else
        output_type(n, 0, attr_is(n, "cast_to", "", "TO_STRING") ? SD_STRING : SD_INT64);
    sd_expr width = SD_POISON;
    if (attr_is(n, "map_form", "DENSE", "SPARSE"))
        width = attr_size_or_one(n, "max_map");
    output_shape(n, 0, SHAPE(ONE, width));
}

static void dict_vectorizer(sd_node *n)
{
    output_type(n, 0, sd_tensor_dtype(sd_tensor_item(input(n, 0))));
    sd_expr words = attr_length(n, "string_vocabulary");
    output_shape(n, 0, SHAPE(ONE, sd_add(n->cx, words, attr_length(n, "int64_vocabulary"))));
}

static sd_dtype label_type(const sd_node *n)
{
    return attr_count(n, "classlabels_strings") ? SD_STRING : SD_INT64;
}

/* A map from labels to scores for each sample. */
static void zip_map(sd_node *n)
{
    sd_ctx *cx = n->cx;
    struct sd_description score = unknown_tensor, map = unknown_tensor, maps = unknown_tensor;
    score.dtype = SD_FLOAT32;
    score.shape = SCALAR;
    map.container = SD_MAP;
    map.dtype = label_type(n);
    map.item = tensor_intern(cx, &score);
    maps.container = SD_SEQUENCE;
    maps.item = tensor_intern(cx, &map);
    maps.length = has_rank(input(n, 0)) ? samples(n) : SD_POISON;
    output_tensor(n, 0, tensor_intern(cx, &maps));
}

/* ---- Predictors ---- */

static int64_t count_classes(const sd_node *n)
{
    int named = attr_count(n, "classlabels_strings");
    if (named)
        return named;
    return (int64_t)attr_count(n, "classlabels_ints") + attr_count(n, "classlabels_int64s");
}

/* A label and some scores for each sample. */
static void classify(sd_node *n, int64_t scores)
{
    output_type(n, 0, label_type(n));
    sd_expr count = samples(n);
    output_shape(n, 0, SHAPE(count));
    output_shape(n, 1, SHAPE(count, sd_int(n->cx, scores)));
}

/* Each intercept gives a score, but one may serve for two classes. */
static void linear_classifier(sd_node *n)
{
    int64_t classes = count_classes(n), intercepts = attr_count(n, "intercepts");
    classify(n, !intercepts || (intercepts == 1 && classes == 2) ? classes : intercepts);
}

/* Support vectors score each pair of classes, unless the scores become probabilities. */
static void svm_classifier(sd_node *n)
{
    int64_t classes = count_classes(n);
    if (attr_count(n, "vectors_per_class") && !attr_count(n, "prob_a"))
        classify(n, classes > 2 ? classes * (classes - 1) / 2 : 2);
    else
        classify(n, classes);
}

/* The features that the trees' branches look at must be there. A leaf's number means nothing. */
static void need_features(sd_node *n)
{
    const struct attribute *ids = attribute_of_kind(n, "nodes_featureids", ATTRIBUTE_INTS);
    const struct attribute *modes = attribute_of_kind(n, "nodes_modes", ATTRIBUTE_STRINGS);
    int64_t last = 0;
    for (uint32_t i = 0; ids && i < ids->count; i++)
        if (ids->ints[i] > last &&
            !(modes && i < modes->count && slice_is(modes->strings[i], "LEAF")))
            last = ids->ints[i];
    sd_shape x = input_shape(n, 0);
    if (last && (x.rank == 1 || x.rank == 2))
        need(n, from_end(x, 1), SD_GT, sd_int(n->cx, last));
}

static void tree_classifier(sd_node *n)
{
    need_features(n);
    classify(n, count_classes(n));
}

static void regress(sd_node *n, const char *targets)
{
    sd_expr width = attr_size_or_one(n, targets);
    output_shape(n, 0, SHAPE(samples(n), width));
}

static void linear_regressor(sd_node *n)
{
    regress(n, "targets");
}

static void regressor(sd_node *n)
{
    regress(n, "n_targets");
}

static void tree_regressor(sd_node *n)
{
    need_features(n);
    regressor(n);
}

static const struct rule_row rows[] = {
    {"ArrayFeatureExtractor", ONNX_ML, .infer = array_feature_extractor, .types = {LIKE(0)}},
    {"Binarizer", ONNX_ML, .infer = like_input, .types = {LIKE(0)}},
    {"CastMap", ONNX_ML, .infer = cast_map},
    {"CategoryMapper", ONNX_ML, .infer = category_mapper},
    {"DictVectorizer", ONNX_ML, .infer = dict_vectorizer},
    {"FeatureVectorizer", ONNX_ML, .infer = feature_vectorizer, .types = {SD_FLOAT32},
     .alike = ALL_INPUTS},
    {"Imputer", ONNX_ML, .infer = like_input, .types = {LIKE(0)}},
    {"LabelEncoder", ONNX_ML, .infer = label_encoder},
    {"LinearClassifier", ONNX_ML, .infer = linear_classifier, .types = {BY_RULE, SD_FLOAT32}},
    {"LinearRegressor", ONNX_ML, .infer = linear_regressor, .types = {SD_FLOAT32}},
    {"Normalizer", ONNX_ML, .infer = like_input, .types = {SD_FLOAT32}},
    {"OneHotEncoder", ONNX_ML, .infer = one_hot_encoder, .types = {SD_FLOAT32}},
    {"SVMClassifier", ONNX_ML, .infer = svm_classifier, .types = {BY_RULE, SD_FLOAT32}},
    {"SVMRegressor", ONNX_ML, .infer = regressor, .types = {SD_FLOAT32}},
    {"Scaler", ONNX_ML, .infer = like_input, .types = {SD_FLOAT32}},
    {"TreeEnsemble", ONNX_ML, .infer = tree_regressor, .types = {LIKE(0)}, .since = 5},
    {"TreeEnsembleClassifier", ONNX_ML, .infer = tree_classifier, .types = {BY_RULE, SD_FLOAT32}},
    {"TreeEnsembleRegressor", ONNX_ML, .infer = tree_regressor, .types = {SD_FLOAT32}},
    {"ZipMap", ONNX_ML, .infer = zip_map},
};

const struct family ml_family = {"Classical machine learning", rows, COUNT_OF(rows)};
