/* Systems: the public face of the front end, and the files that ship with the library. */
#include "runtime/api/system.h"

#include "compiler/front/restrict.h"
#include "compiler/topology/topology.h"
#include "grammar/source.h"
#include "runtime/api/call.h"
#include "runtime/device/bundle.h"
#include "runtime/start/start_file.h"
#include "runtime/synth/columns.h"
#include "runtime/synth/problem.h"
#include "support/embedded.h"
#include "support/text.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>

const char *lockstep_version(void) {
    return LOCKSTEP_VERSION;
}

void lockstep_free(void *memory) {
    free(memory);
}

/* ---- Shipped files ---- */

const char *lockstep_shipped_name(int index) {
    const embedded_file *file = embedded_problems;
    for (; index > 0 && file->name; index--)
        file++;
    return index == 0 ? file->name : NULL;
}

const char *lockstep_shipped_text(const char *name, size_t *length) {
    const embedded_file *file = name ? embedded_find(embedded_problems, name) : NULL;
    if (length)
        *length = file ? file->length : 0;
    return file ? file->text : NULL;
}

static model *load_shipped(arena *a, const char *name) {
    suggestion near = {.written = name};
    for (const embedded_file *file = embedded_problems; file->name; file++) {
        const char *dot = strrchr(file->name, '.');
        if (!dot || strcmp(dot, ".poly") != 0)
            continue;
        const char *stem = arena_format(a, "%.*s", (int)(dot - file->name), file->name);
        if (strcmp(name, stem) == 0 || strcmp(name, file->name) == 0)
            return model_parse(a, file->text, file->length, file->name, true);
        suggestion_offer(&near, stem);
    }
    if (near.best)
        arena_fail(a, LOCKSTEP_BAD_INPUT,
                   "there is no file or shipped problem '%s'; did you mean '%s'?", name, near.best);
    return NULL;
}

/* ---- Loading ---- */

static model *parse(lockstep_system *system, bytes file, const char *name) {
    if (bundle_recognised(file)) {
        system->bundle = bundle_read(system->arena, file, name);
        file = system->bundle->system;
    }
    return model_parse(system->arena, file.data, file.length, name, false);
}

/* A folder does not hide the shipped problem of its name: results may well be kept in one. */
static model *load(lockstep_system *system, const char *name) {
    arena *a = system->arena, *scratch = arena_child(a);
    bytes file;
    file.data = source_read_bytes(scratch, name, &file.length);
    int problem = errno;
    model *m = file.data ? parse(system, file, name) : NULL;
    arena_free(scratch);
    if (!m && (problem == ENOENT || problem == EISDIR))
        m = load_shipped(a, name);
    if (m)
        return m;
    if (problem == ENOENT)
        arena_fail(a, LOCKSTEP_BAD_INPUT,
                   "there is no file or shipped problem '%s'; 'lockstep list' names those shipped",
                   name);
    arena_fail(a, LOCKSTEP_BAD_INPUT, "cannot read '%s': %s", name, strerror(problem));
}

void system_describe(lockstep_system *system) {
    const model *m = system->model;
    system->task = m->task.positions > 0 ? task_traits_of(system->arena, m) : NULL;
    system->givable = topology_givable(system->arena, m, &system->givable_count);
    system->design_columns = design_column_names(system->arena, m);
}

/* Reads the file `name` if `data` is NULL. */
static lockstep_status create(lockstep_system **system, const char *data, size_t length,
                              const char *name, lockstep_error *error) {
    *system = NULL;
    public_call call = {0};
    if (CALL_TRY(&call)) {
        arena *a = call_create(&call);
        lockstep_system *made = NEW(a, lockstep_system, 1);
        made->arena = a;
        made->model = data ? parse(made, (bytes){data, length}, name) : load(made, name);
        if (topology_is_wanted(made->model)) {
            topology *t = topology_of(a, made->model);
            topology_settle(a, t, NULL);
            made->model = topology_model(a, t);
            made->model->derived_from = t->model;
        }
        system_describe(made);
        *system = made;
    }
    return call_end(&call, error);
}

lockstep_status lockstep_system_load(lockstep_system **system, const char *name,
                                     lockstep_error *error) {
    return create(system, NULL, 0, name ? name : "", error);
}

lockstep_status lockstep_system_parse(lockstep_system **system, const char *data, size_t length,
                                      const char *name, lockstep_error *error) {
    return create(system, data ? data : "", data ? length : 0, name ? name : "system", error);
}

lockstep_status lockstep_system_load_start(lockstep_system *system, const char *path,
                                           lockstep_error *error) {
    public_call call = {0};
    if (CALL_TRY(&call)) {
        if (!start_file_load(call_on(&call, system->arena), system->model, path))
            model_load_start(system->model, path);
    }
    return call_end(&call, error);
}

const uint8_t *lockstep_system_start_checksum(const lockstep_system *system) {
    return system->model->start_file ? system->model->start_file->checksum : NULL;
}

lockstep_status lockstep_system_fix(lockstep_system **fixed, const lockstep_system *system,
                                    const char *assignments, lockstep_error *error) {
    *fixed = NULL;
    public_call call = {0};
    if (CALL_TRY(&call)) {
        arena *a = call_create(&call);
        if (!system)
            arena_fail(a, LOCKSTEP_BAD_INPUT, "there is no system to fix parameters of");
        lockstep_system *made = NEW(a, lockstep_system, 1);
        made->arena = a;
        made->model = model_fix(a, system->model, assignments ? assignments : "");
        system_describe(made);
        *fixed = made;
    }
    return call_end(&call, error);
}

void lockstep_system_free(lockstep_system *system) {
    if (system)
        arena_free(system->arena);
}

/* ---- Asking ---- */

lockstep_status lockstep_system_to_poly(const lockstep_system *system, char **result,
                                        lockstep_error *error) {
    *result = NULL;
    public_call call = {0};
    if (CALL_TRY(&call)) {
        text out = {.arena = call_scratch(&call)};
        model_print(&out, system->model);
        *result = text_export(&out);
    }
    return call_end(&call, error);
}

lockstep_status lockstep_system_verify(const lockstep_system *system, lockstep_error *error) {
    public_call call = {0};
    if (CALL_TRY(&call)) {
        arena *a = call_scratch(&call);
        if (system->model->linkage.place && !system->model->linkage.bare)
            linkage_require_match(a, linkage_compile(a, system->model));
    }
    return call_end(&call, error);
}

int lockstep_system_count(const lockstep_system *system, lockstep_names list) {
    const model *m = system->model;
    switch (list) {
    case LOCKSTEP_UNKNOWNS: return model_answer_count(m);
    case LOCKSTEP_PARAMETERS: return m->parameter_count;
    case LOCKSTEP_TASK_COLUMNS: return m->task.column_count;
    case LOCKSTEP_GIVENS: return m->task.given_count;
    case LOCKSTEP_JOINTS: return m->linkage.joint_count;
    case LOCKSTEP_DRIVERS: return m->linkage.driver_count;
    case LOCKSTEP_WARNINGS: return m->warning_count;
    case LOCKSTEP_GIVABLE: return system->givable_count;
    case LOCKSTEP_REQUIREMENTS: return m->linkage.requirement_count;
    default: return 0;
    }
}

const char *lockstep_system_name(const lockstep_system *system, lockstep_names list, int index) {
    const model *m = system->model;
    if (index < 0 || index >= lockstep_system_count(system, list))
        return NULL;
    switch (list) {
    case LOCKSTEP_UNKNOWNS: return model_answer_name(m, index);
    case LOCKSTEP_PARAMETERS: return m->parameters[index].name;
    case LOCKSTEP_TASK_COLUMNS: return m->task.columns[index];
    case LOCKSTEP_GIVENS: return m->task.givens[index];
    case LOCKSTEP_JOINTS: return m->linkage.joints[index].name;
    case LOCKSTEP_DRIVERS: return m->linkage.joints[m->linkage.drivers[index]].name;
    case LOCKSTEP_GIVABLE: return system->givable[index];
    case LOCKSTEP_REQUIREMENTS: return m->linkage.requirements[index].name;
    default: return m->warnings[index];
    }
}

double lockstep_system_turn(const lockstep_system *system, int unknown) {
    const model *m = system->model;
    return unknown >= 0 && unknown < model_answer_count(m) ? model_answer(m, unknown)->turn : 0;
}

int lockstep_system_positions(const lockstep_system *system) {
    return system->model->task.positions;
}

double lockstep_system_default(const lockstep_system *system, int given) {
    const model_task *task = &system->model->task;
    return given >= 0 && given < task->given_count ? task->defaults[given] : NAN;
}

const lockstep_complex *lockstep_system_instance(const lockstep_system *system) {
    return (const lockstep_complex *)system->model->instance;
}

int lockstep_system_digits(const lockstep_system *system) {
    return system->model->digits;
}
