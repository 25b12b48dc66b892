/* What callers see of a model's unknowns: each angle in place of its cosine and sine. */
#include "compiler/front/model.h"

#include <math.h>

int model_answer_count(const model *m) {
    return m->unknown_count - m->angle_count;
}

const model_unknown *model_answer(const model *m, int index) {
    const model_unknown *u = m->unknowns;
    for (; index > 0; index--)
        u += u->angle ? 2 : 1;
    return u;
}

const char *model_answer_name(const model *m, int index) {
    const model_unknown *u = model_answer(m, index);
    return u->angle ? u->angle : u->name;
}

/* Quarter turns are taken out first, so that 90 degrees has the cosine 0. */
void model_lift_angle(const model_unknown *u, double complex angle, double complex *cosine,
                      double complex *sine) {
    int quarters = 0;
    const double rest = remquo(creal(angle), u->turn / 4, &quarters);
    const double complex radians = __builtin_complex(rest, cimag(angle)) * (TURN_RADIANS / u->turn);
    const double complex c = ccos(radians), s = csin(radians), turned[] = {c, s, -c, -s};
    *cosine = turned[-quarters & 3];
    *sine = turned[(1 - quarters) & 3];
}
