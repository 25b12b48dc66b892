/* The roots of a chunk's instances, as the kernels of `solve` and `synth` both read them. An
 * instance's roots are put together from the ends of its paths, unless the host has solved it. */
#ifndef KERNELS_TRACK_CHUNK_ROOTS_H
#define KERNELS_TRACK_CHUNK_ROOTS_H

#include "runtime/kernels/lane/base.h"
#include "runtime/kernels/track/status.h"

/* An end that was refined in double-double arithmetic may have another root nearer than double
 * precision could show. Unless it is shown to have none, its stated error is at least
 * CROWDED_ERROR, from which no separation follows. The exception is an error of exactly
 * ROUNDING_ONLY, which implies no separation either: it is relative to each unknown's own size,
 * however small, and to the scale only for a zero. So is an error of exactly OWN_SIZE_ERROR, which
 * serves where an unknown is as small as a rounding error, such as the cosine of a right angle. */
#define ROUNDING_ONLY 0x1.8p-53
#define OWN_SIZE_ERROR 0x1.8p-36
#define IS_OWN_ERROR(error) ((error) == ROUNDING_ONLY || (error) == OWN_SIZE_ERROR)
#define CROWDED_ERROR 0x1p-35

typedef struct block_ends {
    const complex_double *ends;    /* [instances][paths][unknowns] */
    const uint8_t *statuses;       /* [instances][paths] */
    const float *errors;           /* [instances][paths], relative to |x| + scale */
    const complex_double *keys;    /* [instances][paths] */
    const uint32_t *heads, *links; /* as in key_chains.h, or NULL where the paths are few */
    uint32_t paths, unknowns;
    bool copy; /* an earlier block has the same paths */
} block_ends;

typedef struct unknown_place {
    uint32_t block, index;
} unknown_place;

/* These two are laid out as lockstep_root and lockstep_outcome. */
typedef struct ALIGNED(8) root_record {
    double residual;
    int32_t multiplicity;
    uint8_t kind, is_real, reserved[2];
} root_record;

typedef struct outcome_record {
    uint32_t roots, real_roots, diverged, failed;
} outcome_record;

enum { KIND_NONE, KIND_REGULAR, KIND_SINGULAR, KIND_NONISOLATED };

/* What a kernel can say of a root. Only the first two are shown. */
enum { ANSWER_NO, ANSWER_YES, ANSWER_UNDECIDED };

/* The instances that the host has solved. Each has a row, with a slot for each candidate. */
typedef struct host_roots {
    uint32_t rows, slots;
    const uint32_t *instances;      /* [rows], ascending */
    const outcome_record *outcomes; /* [rows] */
    const uint8_t *refined;         /* [rows]: its roots are accurate beyond double precision */
    const root_record *roots;       /* [rows][slots] */
    const float *errors;            /* [rows][slots] */
    const complex_double *values;   /* [rows][slots][UNKNOWNS] */
} host_roots;

/* Roots that the host has refined by themselves, and has shown to be off every pole and exclusion.
 * Each has the number instance * candidates + candidate. */
typedef struct single_roots {
    uint32_t count, capacity, candidates;
    uint32_t *numbers;      /* [count], ascending */
    complex_double *values; /* [count][UNKNOWNS] */
} single_roots;

typedef struct chunk_roots {
    const complex_double *parameters; /* [instances][PARAMETERS] */
    const block_ends *blocks;         /* [BLOCKS] */
    const unknown_place *places;      /* [UNKNOWNS] */
    const int32_t *candidates; /* [candidates][BLOCKS + 1]: a path of each block, then an image */
    const uint8_t *excluded;   /* [candidates]: its start root is an excluded one */
    const double *scales;      /* [UNKNOWNS]: the usual size of each */
    uint32_t missing;          /* start roots, which count as failed paths in every instance */
    /* [instances], or NULL for 1: the error of parameters that were derived from other numbers, in
     * multiples of the one rounding that the ends' errors allow for. */
    const float *roundings;
    host_roots host;
    const uint8_t *zeros; /* [candidates][UNKNOWNS]: it is zero in every instance; or NULL */
    single_roots single;
    bool hasty; /* a root whose neighbours would take long to find is left undecided */
} chunk_roots;

#endif
