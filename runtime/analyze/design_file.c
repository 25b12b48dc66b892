/* Reading an exported design, which its user may have edited. docs/report.md lists the fields. */
#include "runtime/analyze/constants.h"
#include "runtime/analyze/sketch.h"
#include "support/notes.h"

#include <errno.h>
#include <jansson.h>
#include <math.h>
#include <string.h>

enum { NEWEST_VERSION = 1 };

typedef struct design_reader {
    arena *arena;
    linkage_sketch *sketch;
    const lockstep_listener *listener;
    const json_t *exported; /* the joints of the first position, as they were written; or NULL */
} design_reader;

#define REFUSE(r, format, ...) \
    arena_fail((r)->arena, LOCKSTEP_BAD_INPUT, "%s: error: " format, (r)->sketch->name, __VA_ARGS__)

bool is_design_file(arena *a, const char *bytes, size_t length) {
    const char *start = decode_source(a, bytes, length).data;
    return start && start[strspn(start, " \t\r\n")] == '{';
}

static const char *string_at(const design_reader *r, const json_t *object, const char *key,
                             const char *owner) {
    const char *value = json_string_value(json_object_get(object, key));
    if (!value || !*value)
        REFUSE(r, "%s needs '%s', as text", owner, key);
    return arena_format(r->arena, "%s", value);
}

static double number_at(const design_reader *r, const json_t *object, const char *key,
                        const char *owner) {
    if (!json_is_number(json_object_get(object, key)))
        REFUSE(r, "%s needs '%s', as a number", owner, key);
    return json_number_value(json_object_get(object, key));
}

static const json_t *list_at(const design_reader *r, const json_t *object, const char *key,
                             const char *owner, int most) {
    const json_t *list = json_object_get(object, key);
    if (!json_array_size(list) || json_array_size(list) > (size_t)most)
        REFUSE(r, "%s needs '%s', as a list of 1 to %d", owner, key, most);
    return list;
}

static int joint_named(const design_reader *r, const char *name) {
    for (int j = 0; name && j < r->sketch->block.joint_count; j++)
        if (strcmp(name, r->sketch->block.joints[j].name) == 0)
            return j;
    REFUSE(r, "there is no joint '%.60s' among the 'joints'", name ? name : "");
}

static void read_joint(const design_reader *r, const json_t *object) {
    model_linkage *block = &r->sketch->block;
    const int j = block->joint_count;
    model_joint *joint = APPEND(r->arena, block->joints, block->joint_count);
    joint->name = string_at(r, object, "name", "each joint");
    if (joint_named(r, joint->name) != j)
        REFUSE(r, "two joints are called '%.60s'", joint->name);
    const char *owner = arena_format(r->arena, "the joint '%.60s'", joint->name);
    joint->prismatic = strcmp(string_at(r, object, "kind", owner), "prismatic") == 0;
    r->sketch->at.places[j] =
        CMPLX(number_at(r, object, "x", owner), number_at(r, object, "y", owner));
    if (joint->prismatic)
        r->sketch->at.directions[j] =
            cexp(I * number_at(r, object, "direction", owner) * M_PI / 180);
}

static double complex exported_place(const design_reader *r, int joint) {
    const json_t *pair = json_object_get(r->exported, r->sketch->block.joints[joint].name);
    return json_array_size(pair) != 2 ? r->sketch->at.places[joint]
                                      : CMPLX(json_number_value(json_array_get(pair, 0)),
                                              json_number_value(json_array_get(pair, 1)));
}

/* A length overrules the joints' places if it is not the one that was exported. */
static void read_length(const design_reader *r, const json_t *object, const char *owner) {
    model_linkage *block = &r->sketch->block;
    const int from = joint_named(r, string_at(r, object, "from", owner));
    const int to = joint_named(r, string_at(r, object, "to", owner));
    const double complex span = exported_place(r, from) - exported_place(r, to);
    const double slack = SAME_LENGTH * cabs(span);
    if (json_object_get(object, "offset")) {
        const double offset = number_at(r, object, "offset", owner);
        const double complex placed = r->sketch->at.places[from] - r->sketch->at.places[to];
        if (placed == span &&
            fabs(offset - cimag(span * conj(r->sketch->at.directions[to]))) > slack)
            listener_tell(
                r->listener, true,
                "%s: the offset of '%s' from '%s' is not that of their places, which are used",
                r->sketch->name, block->joints[from].name, block->joints[to].name);
        return;
    }
    const double value = number_at(r, object, "length", owner);
    if (fabs(value - cabs(span)) <= slack)
        return;
    if (!(value > 0) || from == to)
        REFUSE(r, "%s has a length that is not positive, or is from a joint to itself", owner);
    *APPEND(r->arena, block->lengths, block->length_count) =
        (model_length){from, to, value, r->sketch->name};
}

static void read_link(const design_reader *r, const json_t *object) {
    model_linkage *block = &r->sketch->block;
    model_link *link = APPEND(r->arena, block->links, block->link_count);
    const char *owner = arena_format(r->arena, "link %d", block->link_count);
    size_t i;
    json_t *item;
    uint32_t seen = 0;
    const json_t *joints = list_at(r, object, "joints", owner, LINKAGE_MAX_JOINTS);
    json_array_foreach(joints, i, item) {
        const int j = joint_named(r, json_string_value(item));
        if (seen >> j & 1)
            REFUSE(r, "%s has the joint '%s' twice", owner, block->joints[j].name);
        seen |= 1U << j;
        *APPEND(r->arena, link->joints, link->joint_count) = j;
    }
    json_array_foreach(json_object_get(object, "lengths"), i, item) read_length(r, item, owner);
    json_array_foreach(json_object_get(object, "carries"), i, item) {
        const char *carried = json_string_value(item);
        if (carried && strcmp(carried, "task") == 0)
            link->carries_task = true;
        else if (carried)
            link->carried = arena_format(r->arena, "%s", carried);
    }
}

/* Whether the linkage gives a column of the task. A problem may have others, for its own use. */
static bool is_carried(const model_linkage *block, const char *column) {
    const bool of_pose =
        strcmp(column, "x") == 0 || strcmp(column, "y") == 0 || strcmp(column, "angle") == 0;
    for (const model_link *link = block->links + 1; link < block->links + block->link_count; link++)
        if ((of_pose && link->carries_task) ||
            (link->carried && strcmp(link->carried, column) == 0))
            return true;
    return strcmp(column, "input") == 0;
}

static void read_task(const design_reader *r, const json_t *object) {
    const json_t *rows = json_object_get(object, "positions"), *value;
    const char *file = json_string_value(json_object_get(object, "file")), *key;
    checked_task *task = &r->sketch->own;
    task->name = arena_format(r->arena, "%s", file ? file : "task");
    json_object_foreach(json_array_get(rows, 0), key, value) {
        if (is_carried(&r->sketch->block, key))
            *APPEND(r->arena, task->columns, task->column_count) =
                arena_format(r->arena, "%s", key);
    }
    if ((checked_task_column(task, "x") < 0) != (checked_task_column(task, "y") < 0))
        REFUSE(r, "the task has one of '%s' and '%s' without the other", "x", "y");
    if (json_array_size(rows) > MOST_TASK_POSITIONS)
        REFUSE(r, "a task has at most %d positions", MOST_TASK_POSITIONS);
    task->positions = task->column_count ? (int)json_array_size(rows) : 0;
    task->values = NEW(r->arena, double, task->positions * task->column_count);
    for (int i = 0; i < task->positions * task->column_count; i++) {
        value = json_object_get(json_array_get(rows, i / task->column_count),
                                task->columns[i % task->column_count]);
        task->values[i] = json_is_number(value) ? json_number_value(value) : NAN;
    }
}

static void drop(void *value) {
    json_decref(value);
}

static const json_t *load(const design_reader *r, const char *bytes, size_t length) {
    const text decoded = decode_source(r->arena, bytes, length);
    json_error_t error = {0};
    errno = 0;
    json_t *all = json_loadb(decoded.data, decoded.length, 0, &error);
    /* Jansson takes some failed allocations for bad syntax, and passes over others. */
    const bool exhausted = errno == ENOMEM;
    arena_defer(r->arena, drop, all);
    if (exhausted)
        arena_fail(r->arena, LOCKSTEP_NO_MEMORY, "out of memory");
    if (!all)
        arena_fail(r->arena, LOCKSTEP_BAD_INPUT, "%s:%d:%d: error: this is not JSON: %s",
                   r->sketch->name, error.line, error.column, utf8_repair(r->arena, error.text));
    const char *format = json_string_value(json_object_get(all, "format"));
    if (!format || strcmp(format, "lockstep-design") != 0)
        REFUSE(r, "this is not an exported design, whose 'format' is \"%s\"", "lockstep-design");
    const double version = number_at(r, all, "version", "a design");
    if (version != NEWEST_VERSION)
        REFUSE(r, "the design is of version %g, and this release reads version %d", version,
               NEWEST_VERSION);
    return all;
}

linkage_sketch sketch_of_design(arena *a, const char *bytes, size_t length, const char *name,
                                const lockstep_listener *listener) {
    linkage_sketch s = {.name = name, .block = {.place = name, .bare = true, .driver_count = 1}};
    design_reader r = {a, &s, listener, NULL};
    const json_t *all = load(&r, bytes, length);
    r.exported = json_object_get(json_array_get(json_object_get(all, "positions"), 0), "joints");
    const json_t *joints = list_at(&r, all, "joints", "a design", LINKAGE_MAX_JOINTS);
    const json_t *links = list_at(&r, all, "links", "a design", LINKAGE_MAX_LINKS);
    for (size_t j = 0; j < json_array_size(joints); j++)
        read_joint(&r, json_array_get(joints, j));
    for (size_t l = 0; l < json_array_size(links); l++)
        read_link(&r, json_array_get(links, l));
    const int driver =
        joint_named(&r, string_at(&r, json_object_get(all, "driver"), "joint", "the driver"));
    s.block.drivers = COPY(a, &driver, 1);
    if (json_is_string(json_object_get(all, "unit")))
        s.unit = string_at(&r, all, "unit", "a design");
    read_task(&r, json_object_get(all, "task"));
    return s;
}
