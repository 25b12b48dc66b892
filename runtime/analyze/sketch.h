/* A linkage as the user gave it: its links, its joints' places, and lengths that overrule those. */
#ifndef RUNTIME_ANALYZE_SKETCH_H
#define RUNTIME_ANALYZE_SKETCH_H

#include "compiler/linkage/linkage.h"
#include "runtime/analyze/task.h"

/* Both are by joint. A slider's point rides on its block, and its direction has length 1. */
typedef struct joint_places {
    double complex places[LINKAGE_MAX_JOINTS], directions[LINKAGE_MAX_JOINTS];
} joint_places;

typedef struct linkage_sketch {
    model_linkage block; /* with one driver */
    const char *name;
    joint_places at;
    bool rough;       /* the places are not those of any linkage that was meant */
    const char *unit; /* of length, or NULL */
    checked_task own; /* an exported design's task, at whose first position it stands */
} linkage_sketch;

/* Of a .poly file whose joints are all placed. */
linkage_sketch sketch_of_model(arena *a, const model *m);

/* Whether a file is JSON, and the sketch of an exported design. Both are in design_file.c. */
bool is_design_file(arena *a, const char *bytes, size_t length);
linkage_sketch sketch_of_design(arena *a, const char *bytes, size_t length, const char *name,
                                const lockstep_listener *listener);

/* The joint of a name that `purpose`, such as "the driver", was given. Fails if there is none. */
int sketch_joint(arena *a, const linkage_sketch *s, const char *name, const char *purpose);
/* Likewise the link that has all the joints of a name such as "A-B". */
int sketch_link(arena *a, const linkage_sketch *s, const char *name, const char *purpose);
const char *sketch_link_name(arena *a, const linkage_sketch *s, int link);

/* The sketch as a placed model, with no task and with links that carry nothing. */
model *sketch_model(arena *a, const linkage_sketch *s);

#endif
