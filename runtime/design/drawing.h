/* A curve that comes from a drawing: an SVG path, or a DXF polyline. */
#ifndef RUNTIME_DESIGN_DRAWING_H
#define RUNTIME_DESIGN_DRAWING_H

#include "runtime/analyze/task.h"

#include <complex.h>

/* As a polyline that is fine enough to stand for its arcs. */
typedef struct drawn_curve {
    const char *name, *unit; /* the second may be NULL */
    double complex *points;
    int count;
    bool closed;
    const char *first_passed; /* the kind of the first other shape that is drawn, or NULL */
    int passed;               /* how many there are */
} drawn_curve;

/* Returns false, and takes nothing from the file, unless it is a drawing. */
bool drawing_read(arena *a, drawn_curve *curve, line_reader *file);

/* At even steps along it. */
checked_task curve_sample(arena *a, const drawn_curve *curve, int positions, bool closed);

/* ---- For the readers of each format ---- */

/* An arc or a Bezier curve becomes so many chords. They are off by under 1e-5 of its size. */
enum { CURVE_CHORDS = 1024, MOST_CURVE_POINTS = 1 << 24 };

void curve_add(arena *a, drawn_curve *curve, double complex point);

/* Notes a shape that is drawn, and is no part of the task. */
void curve_pass_over(arena *a, drawn_curve *curve, const char *kind);

void svg_read(arena *a, drawn_curve *curve, line_reader *file);
void dxf_read(arena *a, drawn_curve *curve, line_reader *file);

/* Appends the points of an SVG path's `d`. Returns what is wrong with it, or NULL. */
const char *svg_path_read(arena *a, drawn_curve *curve, const char *data);

/* Reads a number of SVG's, after any spaces and commas. Returns false if none comes next. */
bool svg_number(const char **text, double *value);

#endif
