/* What the kernels for AVX2 share. */
#pragma once
#include <immintrin.h>
#include <stddef.h>
#include <stdint.h>

/* Only these functions use AVX2, so the program still starts on a CPU without it. */
#define AVX2 __attribute__((target("avx2")))
#define INLINED __attribute__((always_inline)) inline

AVX2 static inline __m256i load(const void *from)
{
    return _mm256_loadu_si256(from);
}

AVX2 static inline void store(void *to, __m256i lanes)
{
    _mm256_storeu_si256(to, lanes);
}

AVX2 static inline __m256i each(uint32_t value)
{
    return _mm256_set1_epi32((int)value);
}
