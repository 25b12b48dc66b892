#include "runtime/solve/angles.h"

#include "runtime/kernels/track/angle.h"

void angles_report(const model *m, lockstep_complex *answers, const lockstep_complex *unknowns,
                   size_t count) {
    for (const lockstep_complex *x = unknowns; count--; x += m->unknown_count)
        for (int i = 0; i < m->unknown_count; i++) {
            if (!m->unknowns[i].angle) {
                *answers++ = x[i];
                continue;
            }
            const complex_double angle =
                angle_of((complex_double){x[i].re, x[i].im},
                         (complex_double){x[i + 1].re, x[i + 1].im}, m->unknowns[i].turn);
            *answers++ = (lockstep_complex){angle.re, angle.im};
            i++;
        }
}

void angles_lift(const model *m, lockstep_complex *unknowns, const lockstep_complex *answers,
                 size_t count) {
    for (lockstep_complex *x = unknowns; count--; x += m->unknown_count)
        for (int i = 0; i < m->unknown_count; i++) {
            x[i] = *answers++;
            if (!m->unknowns[i].angle)
                continue;
            double complex cosine, sine;
            model_lift_angle(&m->unknowns[i], __builtin_complex(x[i].re, x[i].im), &cosine, &sine);
            x[i] = (lockstep_complex){creal(cosine), cimag(cosine)};
            x[++i] = (lockstep_complex){creal(sine), cimag(sine)};
        }
}
