/* Prints a device's ceilings for fused multiply-adds, in double and single precision, in FLOP/s.
 * Usage: bench_ceiling gpu|cpu THREADS */
#include "runtime/device/backend.h"
#include "support/threads.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { CHAINS = 12, ROUNDS = 1 << 15, REPEATS = 5 };

static const char body[] =
    "    lane x[12], sum = {0};\n"
    "    _Pragma(UNROLL) for (int i = 0; i < 12; i++) x[i] = sum + out[i];\n"
    "    const lane a = sum + out[12], b = sum + out[13];\n"
    "    _Pragma(UNROLL) for (int k = 0; k < rounds; k++)\n"
    "        _Pragma(UNROLL) for (int i = 0; i < 12; i++) x[i] = x[i] * a + b;\n"
    "    _Pragma(UNROLL) for (int i = 0; i < 12; i++) sum += x[i];\n"
    "    *(lane *)(out + 16) = sum;\n}\n";

static double on_gpu(arena *a, device *d, const char *real) {
    const gpu *g = d->gpus[0];
    const char *source =
        arena_format(a,
                     "#define UNROLL \"unroll 12\"\ntypedef %s lane;\n"
                     "extern \"C\" __global__ void spin(lane *out, int rounds) {\n%s",
                     real, body);
    stream *s = stream_open(a, d, 0, 1);
    void *out = DEVICE_NEW(s, double, 32), *module = NULL, *function = NULL;
    stream_zero(s, out, 32 * sizeof(double));
    stream_wait(s);
    bytes code = nvrtc_compile(a, d->nvrtc, source, g->architecture, NULL);
    gpu_check(a, g, IN_CONTEXT(g, module_load(&module, code.data)), "loading");
    gpu_check(a, g, IN_CONTEXT(g, module_function(&function, module, "spin")), "loading");
    int rounds = ROUNDS;
    unsigned blocks = 32U * (unsigned)g->multiprocessors;
    void *arguments[] = {&out, &rounds};
    double least = INFINITY;
    for (int k = 0; k < REPEATS; k++) {
        double began = engine_clock();
        IN_CONTEXT(g, launch(function, blocks, 1, 1, 256, 1, 1, 0, NULL, arguments, NULL));
        gpu_check(a, g, IN_CONTEXT(g, stream_wait(NULL)), "spinning");
        least = fmin(least, engine_clock() - began);
    }
    return 2.0 * CHAINS * ROUNDS * 256 * blocks / least;
}

static void spin_once(void *function, size_t index) {
    (void)index;
    (*(void (**)(void *, int))function)((double[32]){0}, 256 * ROUNDS);
}

static double on_cpu(arena *a, const device *d, const char *real, int size, int threads) {
    const char *source =
        arena_format(a,
                     "#define UNROLL \"GCC unroll 12\"\n"
                     "typedef %s lane __attribute__((vector_size(%d), aligned(4)));\n"
                     "void spin(%s *out, int rounds) {\n%s",
                     real, vector_set_bytes(d->vectors), real, body);
    native_module module;
    void *address =
        native_load(a, &module, native_compile(a, d->compiler, d->vectors, source), "spin");
    void (*spin)(void *, int);
    memcpy(&spin, &address, sizeof address);
    double least = INFINITY;
    for (int k = 0; k < REPEATS; k++) {
        double began = engine_clock();
        threads_loop(threads, (size_t)threads, spin_once, &spin);
        least = fmin(least, engine_clock() - began);
    }
    native_unload(&module);
    return 2.0 * CHAINS * 256 * ROUNDS * threads * vector_set_bytes(d->vectors) / size / least;
}

static void measure(arena *a, bool gpu_wanted, int threads) {
    engine *e = engine_create(
        a, &(lockstep_options){.device = gpu_wanted ? LOCKSTEP_DEVICE_GPU : LOCKSTEP_DEVICE_CPU});
    device *d = device_choose(a, e, INFINITY, 0);
    if (d->kind == DEVICE_INTERPRETER)
        arena_fail(a, LOCKSTEP_FAILED, "there is no C compiler");
    printf("{\"double\": %g, \"single\": %g}\n",
           gpu_wanted ? on_gpu(a, d, "double") : on_cpu(a, d, "double", 8, threads),
           gpu_wanted ? on_gpu(a, d, "float") : on_cpu(a, d, "float", 4, threads));
}

int main(int count, char **arguments) {
    arena *a = arena_create();
    arena_guard guard;
    lockstep_error error;
    if (count != 3 || !a)
        return 2;
    if (ARENA_TRY(a, &guard, &error)) {
        (void)fprintf(stderr, "%s\n", error.message);
        return 1;
    }
    measure(a, strcmp(arguments[1], "gpu") == 0, (int)strtol(arguments[2], NULL, 10));
    arena_free(a);
    return 0;
}
