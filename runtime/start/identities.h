/* What holds at the start roots holds all along their paths, since the start is generic. So two
 * questions that double precision cannot answer for an instance are asked once, of the start roots,
 * and to as many bits as the host would take: which unknowns are zero, and whether the roots come
 * in conjugate pairs although the equations have complex constants. */
#ifndef RUNTIME_START_IDENTITIES_H
#define RUNTIME_START_IDENTITIES_H

#include "runtime/device/engine.h"
#include "runtime/start/layout.h"

/* Fills in the layout's `zeros`, and its family's `conjugate_roots`. */
void identities_find(arena *a, engine *e, const model *m, layout *l);

#endif
