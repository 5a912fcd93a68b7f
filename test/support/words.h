/* Between GMP and int64_t. GMP's own functions take a long, which may have only 32 bits. */
#ifndef SUPPORT_WORDS_H
#define SUPPORT_WORDS_H

#include <gmp.h>
#include <stdbool.h>
#include <stdint.h>

static inline void set_int64(mpz_ptr integer, int64_t value)
{
    uint64_t magnitude = value < 0 ? -(uint64_t)value : (uint64_t)value;
    mpz_import(integer, 1, -1, sizeof magnitude, 0, 0, &magnitude);
    if (value < 0)
        mpz_neg(integer, integer);
}

static inline bool fits_int64(mpz_srcptr integer)
{
    size_t bits = mpz_sizeinbase(integer, 2);
    return bits < 64 || (bits == 64 && mpz_sgn(integer) < 0 && mpz_scan1(integer, 0) == 63);
}

/* 0 unless it fits. */
static inline int64_t get_int64(mpz_srcptr integer)
{
    uint64_t magnitude = 0;
    if (fits_int64(integer))
        mpz_export(&magnitude, NULL, -1, sizeof magnitude, 0, 0, integer);
    return (int64_t)(mpz_sgn(integer) < 0 ? -magnitude : magnitude);
}

static inline bool equals_int64(mpz_srcptr integer, int64_t value)
{
    return fits_int64(integer) && get_int64(integer) == value;
}

#endif
