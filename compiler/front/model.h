/* What a source file means, with loops unrolled and names resolved. Every later pass starts here.
 *
 * In its graph, unknown i is input i of BANK_UNKNOWN, parameter i of BANK_PARAMETER, and task
 * value i of BANK_REAL. A finished model is never changed, so passes import what they need. */
#ifndef COMPILER_FRONT_MODEL_H
#define COMPILER_FRONT_MODEL_H

#include "compiler/algebra/graph.h"

enum { MODEL_MAX_UNKNOWNS = 200, MODEL_MAX_PARAMETERS = 10000, MODEL_MAX_EQUATIONS = 10000 };

/* A number with this many significant digits is taken to have been rounded: programs print doubles
 * with 15 to 17, and NumPy's savetxt with 19. */
enum { ROUNDED_LEAST_DIGITS = 15, ROUNDED_MOST_DIGITS = 19 };

#define TURN_DEGREES 360.0
#define TURN_RADIANS 6.283185307179586

typedef struct model_unknown {
    const char *name; /* as in the source: x, T[2], O' */
    int conjugate;    /* the other half of a planar pair, or -1 */
    int group;        /* declared for a multihomogeneous start, from 0, or -1 */
    double chart;     /* in a projective group, whose weighted sum is 1: its weight; otherwise 0 */
    /* If this is the cosine of an unknown angle, whose sine comes next: the angle's name, and a
     * whole turn in its unit. Otherwise NULL and 0. */
    const char *angle;
    double turn;
    bool implied; /* the equations leave out that angle's circle, which follows from them */
} model_unknown;

typedef struct model_parameter {
    const char *name;
    int conjugate;
    node derivation; /* in the task values, or NODE_NONE */
} model_parameter;

/* A rational function of the unknowns. Parameters may also stand inside exp, sin and cos. */
typedef struct model_equation {
    node value;
    const char *place; /* file:line:column */
} model_equation;

/* A root is left out if every term is zero there. */
typedef struct model_exclusion {
    int count;
    node *terms;
} model_exclusion;

/* A generator of the group that maps roots to roots. */
typedef struct model_symmetry {
    node *images; /* [unknowns], in the unknowns and parameters */
    bool cognate; /* the image is another linkage, not the same one relabelled */
    const char *place;
} model_symmetry;

/* Value (position, column) is input position * column_count + column; the givens follow. */
typedef struct model_task {
    int positions; /* 0 if there is no task */
    int column_count, given_count;
    const char **columns, **givens;
    double *defaults; /* [given_count], NaN where the task must say */
    bool *spare;      /* [given_count]: it is drawn, if the task does not say */
} model_task;

typedef struct model_joint {
    const char *name;
    node *places;   /* [positions] in the problem's frame; NODE_NONE where the file does not say */
    node direction; /* of a prismatic joint at the first position; NODE_NONE for a revolute one */
    bool prismatic; /* only in a bare linkage may such a joint lack a direction */
} model_joint;

typedef struct model_link {
    int joint_count;
    int *joints;
    bool carries_task;
    int column;          /* of the task, that holds this link's angle or travel; or -1 */
    const char *carried; /* the name of that column, even in a file with no task; or NULL */
} model_link;

/* The distance between two joints of a bare linkage, whose places are then only rough. */
typedef struct model_length {
    int from, to;
    double value;
    const char *place;
} model_length;

/* A real function of a design and its task. A requirement is met where its value is at least 0, and
 * its name is its text. */
typedef struct model_measure {
    const char *name, *place;
    node value;
} model_measure;

/* In those, joint j has the real inputs from place_input + PLACE_INPUTS j: its x and y in the
 * task's frame, and a slider's direction in degrees. */
enum { PLACE_INPUTS = 3, MODEL_MAX_GIVENS = 1000 };

typedef struct model_linkage {
    const char *place; /* NULL if there is no linkage */
    node origin, unit; /* z in the problem's frame is origin + unit z in the task's */
    int joint_count, link_count, driver_count;
    model_joint *joints;
    model_link *links; /* the first is the ground */
    int *drivers;      /* joints */
    bool bare; /* the file has no equations, and its joints are in the task's frame or have no place
                */
    int length_count, measure_count, requirement_count, place_input;
    model_length *lengths;
    model_measure *measures, *requirements;
    const char *measure_source; /* their statements, after the `let`s that they may need; or NULL */
} model_linkage;

typedef struct start_set {
    int count;                  /* 0 if there are none */
    double complex *parameters; /* [parameters] */
    double complex *roots;      /* [count][unknowns] */
} start_set;

typedef struct model {
    graph *graph;
    const char *name;
    const char *source; /* the text of a .poly file, less its start block; NULL for other formats */
    int unknown_count, parameter_count, equation_count, angle_count;
    int exclusion_count, symmetry_count, condition_count, warning_count;
    model_unknown *unknowns;
    model_parameter *parameters;
    model_equation *equations;
    model_exclusion *exclusions;
    model_symmetry *symmetries;
    node *conditions; /* a root is physical if all of these are zero there */
    const char **warnings;
    model_task task;
    model_linkage linkage;
    start_set start;                     /* near enough to roots for Newton's method */
    const struct start_file *start_file; /* the binary file that those came from, or NULL */
    uint64_t expected;                   /* the declared number of roots, or 0 */
    double complex *instance;            /* parameter values that came with the file, or NULL */
    const struct model *derived_from; /* the file of links and joints alone that it was made of */
    /* If it was made by fixing parameters: the model that it was made of, and each parameter of
     * that in terms of this one's. */
    struct model *whole;
    node *embedding;
    int digits;
    bool rounded; /* a number in an equation, an exclusion or a `let` was rounded */
} model;

/* Reads .poly, Bertini or PHCpack text. `path` names it in messages, and files that it refers to
 * are sought beside it; for a shipped problem they are sought among the shipped files. */
model *model_parse(arena *a, const char *bytes, size_t length, const char *path, bool shipped);

void model_load_start(model *m, const char *path);

/* The answers are the unknowns as callers see them, with each angle in place of its cosine and
 * sine.
 */
int model_answer_count(const model *m);
const model_unknown *model_answer(const model *m, int index); /* of an angle, its cosine */
const char *model_answer_name(const model *m, int index);
void model_lift_angle(const model_unknown *u, double complex angle, double complex *cosine,
                      double complex *sine);

/* The model as a .poly file that stands alone. */
struct text;
void model_print(struct text *out, const model *m);

/* Reads "a=1/3, T[2]=2+3*I" into one constant expression of `g` for each parameter.
 * `rounded[i]` says whether a number in the value of parameter i was rounded. */
void model_assign(graph *g, node *values, bool *rounded, const model *m, const char *assignments);

/* Fails unless such a list gives values to one or more of the model's parameters. */
void model_check_assignments(arena *a, const model *m, const char *assignments);

#endif
