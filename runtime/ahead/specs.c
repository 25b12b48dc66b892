/* Lists the kernels that a solver may launch, for compiling them before any job asks. */
#include "runtime/ahead/generate.h"
#include "runtime/solve/solve.h"
#include "runtime/synth/synth.h"

static int gather_specs(solver_core *solver, kernel_spec *specs) {
    const layout *l = solver_layout(solver);
    if (!l) {
        tracker_programs own = tracker_compile(solver->call, solver->family, NULL, 0, NULL);
        tracker_specs(specs, &own);
        return STAGE_COUNT;
    }
    int count = 0;
    for (int part = 0; part < l->part_count; part++, count += STAGE_COUNT)
        tracker_specs(specs + count, &solver_programs(solver)->programs[part]);
    specs[count++] = assemble_spec(solver->call, l);
    return count + (solver->model->linkage.place ? synth_kernel_specs(solver, specs + count) : 0);
}

const kernel_spec *solver_kernel_specs(solver_core *solver, int *count) {
    int parts = solver_layout(solver) ? solver->layout->part_count : 1;
    kernel_spec *specs = NEW(solver->call, kernel_spec, parts * STAGE_COUNT + 1 + JOB_MAX_KERNELS);
    *count = gather_specs(solver, specs);
    return specs;
}

const kernel_spec *solver_bundled_specs(solver_core *solver, int *count) {
    *count = 0;
    return solver->model->start.count && solver_layout(solver) ? solver_kernel_specs(solver, count)
                                                               : NULL;
}
