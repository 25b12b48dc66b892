/* The public calls that enumerate topologies. */
#include "compiler/linkage/linkage.h"
#include "compiler/topology/atlas.h"
#include "runtime/api/call.h"
#include "support/text.h"

struct lockstep_topologies {
    arena *arena;
    lockstep_task_kind kind;
    int count;
    const atlas_entry *entries;
    lockstep_topology *described;
};

lockstep_status lockstep_topologies_create(lockstep_topologies **topologies,
                                           lockstep_task_kind kind, int links, int sliders,
                                           lockstep_error *error) {
    *topologies = NULL;
    public_call call = {0};
    if (CALL_TRY(&call)) {
        arena *a = call_create(&call);
        lockstep_topologies made = {.arena = a, .kind = kind};
        made.entries = atlas_list(a, kind, links, sliders, &made.count);
        made.described = NEW(a, lockstep_topology, made.count);
        for (int i = 0; i < made.count; i++) {
            const atlas_entry *e = &made.entries[i];
            made.described[i] =
                (lockstep_topology){atlas_name(a, e), atlas_family(e), e->links, atlas_sliders(e)};
        }
        *topologies = COPY(a, &made, 1);
    }
    return call_end(&call, error);
}

void lockstep_topologies_free(lockstep_topologies *topologies) {
    if (topologies)
        arena_free(topologies->arena);
}

const lockstep_topology *lockstep_topologies_at(const lockstep_topologies *topologies, int index) {
    return index >= 0 && index < topologies->count ? &topologies->described[index] : NULL;
}

lockstep_status lockstep_topologies_problem(const lockstep_topologies *topologies, int index,
                                            int positions, char **result, lockstep_error *error) {
    *result = NULL;
    public_call call = {0};
    if (CALL_TRY(&call)) {
        arena *a = call_scratch(&call);
        if (!lockstep_topologies_at(topologies, index))
            arena_fail(a, LOCKSTEP_BAD_INPUT, "there is no topology %d among these %d", index,
                       topologies->count);
        if (topologies->kind == LOCKSTEP_TASK_NONE)
            arena_fail(a, LOCKSTEP_BAD_INPUT, "a problem needs a kind of task");
        if (positions && (positions < 2 || positions > LINKAGE_MAX_POSITIONS))
            arena_fail(a, LOCKSTEP_BAD_INPUT, "a problem has from 2 to %d positions, not %d",
                       LINKAGE_MAX_POSITIONS, positions);
        text file = {.arena = a};
        text_print(&file, "%s",
                   atlas_problem(a, &topologies->entries[index], topologies->kind, positions));
        *result = text_export(&file);
    }
    return call_end(&call, error);
}
