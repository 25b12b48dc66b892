/* Lists the kernels that a solver may launch, for compiling them before any job asks. */
#include "runtime/ahead/generate.h"
#include "runtime/solve/local.h"
#include "runtime/solve/solve.h"
#include "runtime/synth/synth.h"

const kernel_spec *solver_kernel_specs(solver_core *solver, int architecture, int *count) {
    const team_room room = team_room_for(engine_options(solver->engine), architecture);
    arena *a = solver->call;
    const layout *l = solver_layout(solver);
    const int parts = l ? l->part_count : 1;
    kernel_spec *specs = NEW(a, kernel_spec, parts * STAGE_COUNT + 3 + JOB_MAX_KERNELS);
    *count = parts * STAGE_COUNT;
    if (!l) {
        const tracker_programs own =
            tracker_compile(a, solver->engine, solver->family, NULL, 0, NULL);
        tracker_specs(a, specs, &own, room);
        return specs;
    }
    for (int part = 0; part < parts; part++)
        tracker_specs(a, specs + part * STAGE_COUNT, &solver_programs(solver)->programs[part],
                      room);
    specs[(*count)++] = assemble_spec(a, l);
    specs[(*count)++] = sift_spec();
    if (local_fits(l->family, true))
        specs[(*count)++] = differentiate_spec(a, l->family);
    *count += synth_kernel_specs(solver, specs + *count);
    return specs;
}

const kernel_spec *solver_bundled_specs(solver_core *solver, int architecture, int *count) {
    *count = 0;
    return solver->model->start.count && solver_layout(solver)
               ? solver_kernel_specs(solver, architecture, count)
               : NULL;
}
