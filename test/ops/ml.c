#include "support/node.h"

static const struct node_case cases[] = {
    {"ai.onnx.ml:ArrayFeatureExtractor", "[b, c]; int64 [2, k]", "[b, 2*k]"},
    {"ai.onnx.ml:ArrayFeatureExtractor", "[c]; int64 [k]", "[1, k]"},
    {"ai.onnx.ml:FeatureVectorizer inputdimensions=3,4", "[b, 3]; [b, 4]", "[b, 7]"},
    {"ai.onnx.ml:OneHotEncoder cats_int64s=1,5,7", "int64 [b, c]", "[b, c, 3]"},
    {"ai.onnx.ml:CategoryMapper", "string [n]", "int64 [n]"},
    {"ai.onnx.ml:LabelEncoder@1", "int64 [n]", "string [n]"},
    {"ai.onnx.ml:LabelEncoder keys_int64s=1 values_floats=0.5", "int64 [n]", "[n]"},
    {"ai.onnx.ml:LabelEncoder values_tensor=int16[2]", "string [n]", "int16 [n]"},
    {"ai.onnx.ml:CastMap cast_to=TO_INT64 map_form=SPARSE max_map=9", "float32 ?", "int64 [1, 9]"},
    {"ai.onnx.ml:ZipMap classlabels_int64s=0,1", "[b, 2]",
     "sequence of map from int64 to float32 []"},
    {"ai.onnx.ml:LinearClassifier classlabels_ints=0,1 coefficients=1.,1. intercepts=0. outputs=2",
     "[b, 2]", "int64 [b]; [b, 2]"},
    {"ai.onnx.ml:LinearRegressor targets=2 coefficients=1.,1.", "[1]", "[1, 2]"},
    {"ai.onnx.ml:SVMClassifier classlabels_ints=0,1,2,3 vectors_per_class=1,1,1,1 outputs=2",
     "[b, 3]", "int64 [b]; [b, 6]"},
    {"ai.onnx.ml:SVMClassifier classlabels_ints=0,1,2,3 vectors_per_class=1,1,1,1 prob_a=1. "
     "outputs=2",
     "[b, 3]", "int64 [b]; [b, 4]"},
    {"ai.onnx.ml:TreeEnsembleClassifier classlabels_strings=yes outputs=2", "[b, 3]",
     "string [b]; [b, 1]"},
    {"ai.onnx.ml:TreeEnsemble n_targets=3", "float64 [b, 5]", "float64 [b, 3]"},
};

NODE_TESTS(cases)
