/* GEOS, the library of plane geometry. It has no archive and brings the C++ runtime with it, so it
 * is opened when an exporter is made: the program starts quickly, and links as it always did. */
#ifndef RUNTIME_EXPORT_GEOS_LIBRARY_H
#define RUNTIME_EXPORT_GEOS_LIBRARY_H

#include "support/arena.h"

#define GEOS_USE_ONLY_R_API
#include <geos_c.h>

/* clang-format off */
#define GEOS_FUNCTIONS(X) \
    X(GEOS_init_r) X(GEOS_finish_r) X(GEOSContext_setErrorMessageHandler_r) X(GEOSArea_r) \
    X(GEOSBuffer_r) X(GEOSConstrainedDelaunayTriangulation_r) X(GEOSConvexHull_r) \
    X(GEOSCoordSeq_copyFromBuffer_r) X(GEOSCoordSeq_copyToBuffer_r) X(GEOSCoordSeq_getSize_r) \
    X(GEOSCoordSeq_isCCW_r) X(GEOSDifference_r) X(GEOSGeomTypeId_r) \
    X(GEOSGeom_createLineString_r) X(GEOSGeom_destroy_r) X(GEOSGeom_getCoordSeq_r) \
    X(GEOSGetExteriorRing_r) X(GEOSGetGeometryN_r) X(GEOSGetInteriorRingN_r) \
    X(GEOSGetNumGeometries_r) X(GEOSGetNumInteriorRings_r) X(GEOSisEmpty_r)
/* clang-format on */

#define GEOS_FIELD(name) __typeof__(name) *name;
typedef struct geos_library {
    GEOS_FUNCTIONS(GEOS_FIELD)
} geos_library;

/* Fails, saying what to install, if there is none. */
const geos_library *geos_open(arena *a);

#endif
