/* The plain types that kernels and the host share. NVRTC has no standard headers. */
#ifndef KERNELS_BASE_H
#define KERNELS_BASE_H

#include "compiler/codegen/listing.h"

#ifdef __CUDACC_RTC__
typedef unsigned char uint8_t;
typedef int int32_t;
typedef unsigned uint32_t;
typedef long long int64_t;
typedef unsigned long long uint64_t;
#else
#include <stdbool.h>
#include <stdint.h>
#endif

#ifdef __CUDACC__
#define ALIGNED(bytes) __align__(bytes)
#else
#define ALIGNED(bytes)
#endif

/* Complex numbers in memory, laid out as C's. A GPU aligns them more strictly than the host does,
 * so a structure that holds one must leave neither of the two anything to pad. */
typedef struct ALIGNED(16) complex_double {
    double re, im;
} complex_double;

typedef struct ALIGNED(8) complex_float {
    float re, im;
} complex_float;

#endif
