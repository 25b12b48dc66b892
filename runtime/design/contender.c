/* Chooses topologies from the atlas and from the user's files, and leaves out those that cannot do
 * what is asked. */
#include "runtime/design/contender.h"

#include "compiler/linkage/placed.h"
#include "grammar/source.h"
#include "runtime/analyze/chain.h"
#include "runtime/design/constants.h"

#include <ctype.h>
#include <errno.h>
#include <string.h>

typedef struct contender_list {
    arena *arena;
    const design_request *request;
    contender *items;
    int count;
    const char *obstacle; /* to the first topology that was left out */
} contender_list;

static int joint_named(const contender *c, const char *name) {
    for (int j = 0; j < c->dimensions; j++)
        if (strcmp(contender_block(c)->joints[j].name, name) == 0)
            return j;
    return -1;
}

/* The joint between the ground and a link, or -1. */
static int ground_joint_of(const contender *c, int link) {
    for (int j = 0; j < c->dimensions; j++)
        if ((c->mechanism->holders[j] & (1U << link | 1)) == (1U << link | 1))
            return j;
    return -1;
}

static void hold(contender *c, int joint, double complex value) {
    c->layout.held |= 1U << joint;
    c->held[joint] = value;
}

/* A function says nothing of a linkage's place or direction, nor without a travel of its size. */
static void hold_frame(contender *c, int output) {
    const int input = driver_joint(c->mechanism);
    const bool output_first = c->driver_slides && !contender_slides(c, output);
    hold(c, output_first ? input : output, 1);
    if (!contender_slides(c, output_first ? output : input))
        hold(c, output_first ? output : input, 0);
    else
        hold(c, c->layout.places[input], 0);
}

/* Returns what stands in the way, or NULL. */
static const char *choose_tested_joints(arena *a, const design_request *r, contender *c) {
    const uint32_t all = (1U << c->dimensions) - 1, ground = linkage_ground_joints(c->mechanism);
    for (int i = 0; i < r->constraints.count; i++) {
        const lockstep_constraint *own = &r->constraints.items[i];
        const int joint = own->joints ? joint_named(c, own->joints) : -1;
        if (own->rule == LOCKSTEP_DRIVER && joint != driver_joint(c->mechanism))
            return arena_format(a, "it is not driven at %.60s", own->joints);
        if (!own->joints)
            c->layout.tested[i] = all;
        else if (joint >= 0)
            c->layout.tested[i] = 1U << joint;
        else if (strcmp(own->joints, "ground") == 0)
            c->layout.tested[i] = ground;
        else if (strcmp(own->joints, "moving") == 0)
            c->layout.tested[i] = all & ~ground & ~(c->point < 0 ? 0 : 1U << c->point);
        else
            return arena_format(a, "it has no joint %.60s", own->joints);
        /* A rail is mounted on the ground as a pivot is. */
        for (int s = 0;
             joint < 0 && own->joints && own->joints[0] == 'g' && s < c->structure.sliders; s++)
            c->layout.rails[i] |= (c->layout.guide_links[s] == 0) << s;
    }
    return NULL;
}

static const char *obstacle_to(arena *a, const design_request *r, contender *c) {
    const mechanism *k = c->mechanism;
    const design_target *t = &r->target;
    const lockstep_constraint *driver = request_rule(r, LOCKSTEP_DRIVER);
    const int output_joint = ground_joint_of(c, c->output);
    if (k->mobility != 1 || k->loop_count < 1)
        return arena_format(a, "it has mobility %d and %d loops", k->mobility, k->loop_count);
    if (k->ends[driver_joint(k)][0] != 0)
        return "its driver is not on the ground";
    if (k->loop_count > FIT_MOST_LOOPS || k->slider_count > FIT_MOST_SLIDERS)
        return arena_format(a, "it has more than %d links or %d sliders", FIT_MOST_LINKS,
                            FIT_MOST_SLIDERS);
    if (c->driver_slides && r->whole_turn)
        return "its driver slides, and so makes no whole turn";
    if (t->inputs && c->driver_slides != (driver && strcmp(driver->joints, "S") == 0))
        return "an input is a travel if and only if the driver is a slider S, and is named";
    if (t->kind == LOCKSTEP_TASK_FUNCTION &&
        (output_joint < 0 || contender_slides(c, output_joint) != t->output_slides))
        return t->output_slides ? "its output does not slide on the ground"
                                : "its output is not pinned to the ground";
    if (t->kind == LOCKSTEP_TASK_POSES && k->turn_of[c->output] < 0)
        return "the link that carries the task cannot turn";
    if (!contender_lay_out(a, c, t->output_slides))
        return "its sliders leave some part of it loose";
    return choose_tested_joints(a, r, c);
}

/* The block keeps the joints between links, and for a task with points one more on the output. */
static model_linkage block_for(arena *a, const model_linkage *given, int output, bool traced,
                               int *sources) {
    model_linkage block = {.place = given->place,
                           .bare = true,
                           .link_count = given->link_count,
                           .links = NEW(a, model_link, given->link_count),
                           .joints = NEW(a, model_joint, given->joint_count + 1),
                           .driver_count = 1,
                           .drivers = NEW(a, int, 1)};
    int *numbers = NEW(a, int, given->joint_count), point = -1;
    bool has_p = false;
    for (int l = 0; l < given->link_count; l++)
        for (int i = 0; i < given->links[l].joint_count; i++)
            numbers[given->links[l].joints[i]]++;
    for (int j = 0; j < given->joint_count; j++) {
        const bool kept = numbers[j] > 1 || j == given->drivers[0];
        has_p |= kept && strcmp(given->joints[j].name, "P") == 0;
        numbers[j] = kept ? block.joint_count++ : -1;
        if (kept)
            block.joints[numbers[j]] = given->joints[sources[numbers[j]] = j];
    }
    if (traced) {
        block.joints[point = block.joint_count++].name = has_p ? "P'" : "P";
        sources[point] = -1;
    }
    for (int l = 0; l < given->link_count; l++) {
        model_link *link = &block.links[l];
        *link = (model_link){.joints = NEW(a, int, given->links[l].joint_count + 1), .column = -1};
        for (int i = 0; i < given->links[l].joint_count; i++)
            if (numbers[given->links[l].joints[i]] >= 0)
                link->joints[link->joint_count++] = numbers[given->links[l].joints[i]];
        if (traced && l == output)
            link->joints[link->joint_count++] = point;
    }
    block.drivers[0] = numbers[given->drivers[0]];
    return block;
}

/* Whether the first is a pin, and the file puts the second at it. */
static bool same_place(const model *m, int pin, int joint) {
    const model_joint *joints = m->linkage.joints;
    return !joints[pin].prismatic &&
           (pin == joint ||
            (joints[joint].prismatic && joints[pin].places[0] == joints[joint].places[0]));
}

/* Holds the joints that a file places, unless it places them all, and so is a linkage already. */
static void hold_given(arena *a, const design_request *r, contender *c, const model *m,
                       const int *sources) {
    double complex values[FIT_MOST_PLACES];
    uint32_t given = 0;
    bool all = true;
    for (int j = 0; m->linkage.bare && j < c->dimensions && sources[j] >= 0; j++) {
        const model_joint *joint = &m->linkage.joints[sources[j]];
        const bool known = placed_constant(
            a, m, joint->prismatic ? joint->direction : joint->places[0], &values[j]);
        given |= (uint32_t)known << j;
        all &= known;
    }
    for (int j = 0; !all && j < c->dimensions; j++)
        if (given >> j & 1)
            hold(c, j,
                 contender_slides(c, j) ? values[j] / cabs(values[j])
                                        : (values[j] - r->target.centre) / r->target.size);
    for (int j = 0; !all && j < m->linkage.joint_count; j++) {
        const model_joint *joint = &m->linkage.joints[j];
        bool stays = false;
        for (int i = 0; i < c->dimensions; i++)
            stays |= given >> i & 1 && sources[i] >= 0 && same_place(m, sources[i], j);
        if (joint->places[0] != NODE_NONE && !stays)
            *APPEND(a, c->freed, c->freed_count) = joint->name;
    }
}

/* The driver, the output's pivot and the joints that are held keep their names. */
static void find_relabellings(arena *a, contender *c, int pivot) {
    topology t = {.model = c->mechanism->model, .links = c->mechanism};
    memset(t.column_of, -1, sizeof t.column_of);
    for (int j = 0; j < c->dimensions; j++)
        if (c->layout.held >> j & 1 || j == pivot || j == driver_joint(c->mechanism))
            t.dimensions[j][AXIS_X].source = SOURCE_GIVEN;
    c->relabellings = topology_relabellings(a, &t, &c->relabelling_count);
}

/* Returns false, and notes why, if the topology cannot take part. */
static bool add_contender(contender_list *list, const model *m, int output,
                          lockstep_topology described, const atlas_entry *entry) {
    arena *a = list->arena;
    const design_request *r = list->request;
    const bool traced = r->target.kind != LOCKSTEP_TASK_FUNCTION;
    int *sources = NEW(a, int, m->linkage.joint_count + 1);
    const linkage_sketch sketch = {.block = block_for(a, &m->linkage, output, traced, sources),
                                   .name = described.name};
    contender c = {described,
                   entry,
                   .mechanism = linkage_topology(a, sketch_model(a, &sketch)),
                   .dimensions = sketch.block.joint_count,
                   .output = output,
                   .point = traced ? sketch.block.joint_count - 1 : -1};
    c.driver_slides = driver_slides(c.mechanism);
    c.described.sliders = c.mechanism->slider_count;
    const char *obstacle = obstacle_to(a, r, &c);
    if (obstacle) {
        if (!list->obstacle)
            list->obstacle = arena_format(a, "%s: %s", described.name, obstacle);
        return false;
    }
    if (m->graph)
        hold_given(a, r, &c, m, sources);
    const int pivot = ground_joint_of(&c, output);
    if (!traced && !c.layout.held && pivot >= 0)
        hold_frame(&c, pivot);
    find_relabellings(a, &c, pivot);
    int at = list->count;
    APPEND(a, list->items, list->count);
    for (; at > 0 && list->items[at - 1].described.links > described.links; at--)
        list->items[at] = list->items[at - 1];
    list->items[at] = c;
    return true;
}

/* ---- The atlas ---- */

/* A name has the joints of each link. They are numbered as they first occur. */
static model model_of_name(arena *a, const char *name) {
    model m = {.name = name, .linkage = {.place = name, .drivers = NEW(a, int, 1)}};
    model_linkage *block = &m.linkage;
    char letters[LINKAGE_MAX_JOINTS + 1] = {0};
    for (const char *at = name; *at; at++) {
        if (at == name || *at == '-')
            APPEND(a, block->links, block->link_count);
        if (*at == '-' || *at == 'P')
            continue;
        if (!strchr(letters, *at)) {
            letters[block->joint_count] = *at;
            *APPEND(a, block->joints, block->joint_count) =
                (model_joint){arena_format(a, "%c", *at), .prismatic = *at == 'S' || *at == 'T'};
        }
        model_link *link = &block->links[block->link_count - 1];
        *APPEND(a, link->joints, link->joint_count) = (int)(strchr(letters, *at) - letters);
    }
    return m;
}

/* Whether a name is the family's, or its first word, whatever the case and the punctuation. */
static bool names_family(const char *name, const char *family) {
    for (;; name++, family++) {
        const bool between = !isalnum((unsigned char)*family);
        name += strspn(name, " -_");
        family += strspn(family, " -");
        if (!*name || tolower((unsigned char)*name) != tolower((unsigned char)*family))
            return !*name && between;
    }
}

static bool is_atlas_name(const char *name) {
    return strchr(name, '-') && !name[strspn(name, "-ABCDEFGHJKOPST")];
}

static bool is_family_name(const char *name) {
    static const char *const families[] = {"four-bar",     "Watt I",        "Watt II",
                                           "Stephenson I", "Stephenson II", "Stephenson III",
                                           "eight-bar"};
    bool known = false;
    for (size_t i = 0; i < LENGTH(families); i++)
        known |= names_family(name, families[i]);
    return known;
}

/* Unless they are set, the most links and sliders are as many as a name needs. */
static const atlas_entry *entries_for(arena *a, const design_request *r, int *count) {
    int links = DEFAULT_LINKS, sliders = DEFAULT_SLIDERS;
    for (int i = 0; i < r->name_count; i++) {
        const bool exact = is_atlas_name(r->names[i]);
        if (names_family(r->names[i], "eight-bar") ||
            (exact && strlen(r->names[i]) > strlen("OEF-OA-BCE-DFP-AB-CD")))
            links = ATLAS_MOST_LINKS;
        sliders = exact && strchr(r->names[i], 'T') ? ATLAS_MOST_SLIDERS : sliders;
    }
    return atlas_list(a, r->target.kind, r->links < 0 ? links : r->links,
                      r->sliders < 0 ? sliders : r->sliders, count);
}

static void add_from_atlas(contender_list *list) {
    arena *a = list->arena;
    const design_request *r = list->request;
    bool *used = NEW(a, bool, r->name_count);
    int count;
    const atlas_entry *entries = entries_for(a, r, &count);
    for (const atlas_entry *e = entries; e < entries + count; e++) {
        const lockstep_topology described = {atlas_name(a, e), atlas_family(e), .links = e->links};
        bool wanted = !r->name_count;
        for (int i = 0; i < r->name_count; i++)
            if (strcmp(r->names[i], described.name) == 0 ||
                names_family(r->names[i], described.family))
                wanted = used[i] = true;
        if (!wanted)
            continue;
        const model m = model_of_name(a, described.name);
        add_contender(list, &m, e->output, described, e);
    }
    for (int i = 0; i < r->name_count; i++)
        if (!used[i] && (is_atlas_name(r->names[i]) || is_family_name(r->names[i])))
            arena_fail(a, LOCKSTEP_BAD_INPUT,
                       "the atlas has no topology '%.80s' for this kind of task, with these links "
                       "and sliders; `lockstep topologies --for KIND` lists them",
                       r->names[i]);
}

/* ---- Files ---- */

/* The link that carries the task or the output, or else the one with the point P. */
static int output_of(const model_linkage *block, bool traced) {
    int output = 0;
    for (int l = 1; l < block->link_count; l++) {
        const model_link *link = &block->links[l];
        if (traced ? link->carries_task : link->carried && strcmp(link->carried, "input") != 0)
            return l;
        for (int i = 0; traced && i < link->joint_count; i++)
            output = strcmp(block->joints[link->joints[i]].name, "P") == 0 ? l : output;
    }
    return output;
}

static void add_from_file(contender_list *list, const char *path) {
    arena *a = list->arena;
    const bool traced = list->request->target.kind != LOCKSTEP_TASK_FUNCTION;
    size_t length;
    const char *bytes = source_read_bytes(a, path, &length);
    if (!bytes)
        arena_fail(a, LOCKSTEP_BAD_INPUT,
                   "the topology '%.200s' is no name in the atlas, no family such as 'Watt I', and "
                   "no file that can be read (%s)",
                   path, strerror(errno));
    const model *m = model_parse(a, bytes, length, path, false);
    if (!m->linkage.place || !m->linkage.driver_count)
        arena_fail(a, LOCKSTEP_BAD_INPUT, "%s has no linkage block with a driver", path);
    const int output = output_of(&m->linkage, traced);
    if (!output)
        arena_fail(a, LOCKSTEP_BAD_INPUT,
                   "%s: error: no link carries the task; say which does, as in 'link A, B carries "
                   "%s;'",
                   m->linkage.place, traced ? "task" : "output");
    if (m->linkage.requirement_count)
        arena_fail(a, LOCKSTEP_BAD_INPUT,
                   "%s: error: design cannot keep to a 'require'; give constraints as options",
                   m->linkage.place);
    if (!add_contender(list, m, output,
                       (lockstep_topology){path, OWN_FAMILY, .links = m->linkage.link_count}, NULL))
        arena_fail(a, LOCKSTEP_BAD_INPUT, "design cannot take %s", list->obstacle);
}

const contender *contenders_list(arena *a, const design_request *r, int *count) {
    contender_list list = {a, .request = r};
    int files = 0;
    for (int i = 0; i < r->name_count; i++)
        if (!is_atlas_name(r->names[i]) && !is_family_name(r->names[i])) {
            add_from_file(&list, r->names[i]);
            files++;
        }
    if (!r->name_count || files < r->name_count)
        add_from_atlas(&list);
    if (!list.count)
        arena_fail(a, LOCKSTEP_BAD_INPUT, "no topology suits the task and the constraints. Take %s",
                   list.obstacle);
    for (int i = 0; i < list.count; i++)
        list.items[i].number = i;
    *count = list.count;
    return list.items;
}
