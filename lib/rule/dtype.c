#include "rule/tensor.h"

static const struct {
    const char *name;
    int storage_bits;
    int bits; /* of a tracked integer type; negative if it has a sign */
} dtypes[] = {
    [SD_FLOAT32] = {"float32", 32},
    [SD_UINT8] = {"uint8", 8, 8},
    [SD_INT8] = {"int8", 8, -8},
    [SD_UINT16] = {"uint16", 16, 16},
    [SD_INT16] = {"int16", 16, -16},
    [SD_INT32] = {"int32", 32, -32},
    [SD_INT64] = {"int64", 64, -64},
    [SD_STRING] = {"string"},
    [SD_BOOL] = {"bool", 8, 1},
    [SD_FLOAT16] = {"float16", 16},
    [SD_FLOAT64] = {"float64", 64},
    [SD_UINT32] = {"uint32", 32, 32},
    [SD_UINT64] = {"uint64", 64, 64},
    [SD_COMPLEX64] = {"complex64", 64},
    [SD_COMPLEX128] = {"complex128", 128},
    [SD_BFLOAT16] = {"bfloat16", 16},
    [SD_FLOAT8E4M3FN] = {"float8e4m3fn", 8},
    [SD_FLOAT8E4M3FNUZ] = {"float8e4m3fnuz", 8},
    [SD_FLOAT8E5M2] = {"float8e5m2", 8},
    [SD_FLOAT8E5M2FNUZ] = {"float8e5m2fnuz", 8},
    [SD_UINT4] = {"uint4", 4},
    [SD_INT4] = {"int4", 4},
    [SD_FLOAT4E2M1] = {"float4e2m1", 4},
    [SD_FLOAT8E8M0] = {"float8e8m0", 8},
    [SD_UINT2] = {"uint2", 2},
    [SD_INT2] = {"int2", 2},
};

const char *sd_dtype_name(sd_dtype dtype)
{
    return (size_t)dtype < COUNT_OF(dtypes) ? dtypes[dtype].name : NULL;
}

int dtype_storage_bits(sd_dtype dtype)
{
    return (size_t)dtype < COUNT_OF(dtypes) ? dtypes[dtype].storage_bits : 0;
}

int dtype_bits(sd_dtype dtype)
{
    return (size_t)dtype < COUNT_OF(dtypes) ? dtypes[dtype].bits : 0;
}

bool dtype_is_integer(sd_dtype dtype)
{
    return dtype_bits(dtype) != 0;
}

bool dtype_is_real(sd_dtype dtype)
{
    return dtype == SD_FLOAT32 || dtype == SD_FLOAT64 || dtype == SD_FLOAT16 ||
           dtype == SD_BFLOAT16;
}

struct range dtype_range(sd_ctx *cx, sd_dtype dtype)
{
    int bits = dtype_bits(dtype);
    if (bits > -2 && bits < 2)
        return (struct range){0, 1};
    num half = num_mul(cx, 2, num_from_int(cx, (int64_t)1 << (bits < 0 ? -bits - 2 : bits - 2)));
    return bits < 0 ? (struct range){-half, num_sub(cx, half, 1)}
                    : (struct range){0, num_sub(cx, num_mul(cx, 2, half), 1)};
}
