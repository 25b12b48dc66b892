#include "runtime/analyze/sketch.h"

#include "compiler/linkage/placed.h"
#include "support/number.h"

#include <math.h>
#include <string.h>

linkage_sketch sketch_of_model(arena *a, const model *m) {
    const model_linkage *block = &m->linkage;
    if (!block->place)
        arena_fail(a, LOCKSTEP_BAD_INPUT, "%s has no linkage block, so there is nothing to analyse",
                   m->name);
    if (block->link_count > LINKAGE_MAX_LINKS || block->joint_count > LINKAGE_MAX_JOINTS)
        arena_fail(a, LOCKSTEP_BAD_INPUT, "%s: error: a linkage has at most %d links and %d joints",
                   block->place, LINKAGE_MAX_LINKS, LINKAGE_MAX_JOINTS);
    linkage_sketch s = {.name = m->name, .rough = block->length_count > 0};
    if (!block->bare || placed_joints(a, m, s.at.places, s.at.directions) >= 0)
        arena_fail(
            a, LOCKSTEP_BAD_INPUT,
            "%s: error: this is not one linkage, since some joints are still to be found. Place "
            "every joint, or export a design with `lockstep synth --json` and analyse that",
            block->place);
    s.block = (model_linkage){.place = block->place,
                              .bare = true,
                              .joint_count = block->joint_count,
                              .joints = block->joints,
                              .link_count = block->link_count,
                              .links = block->links,
                              .driver_count = 1,
                              .drivers = COPY(a, block->drivers, 1),
                              .length_count = block->length_count,
                              .lengths = block->lengths};
    for (int j = 0; j < block->joint_count; j++) {
        const double length = joint_slides(block, j) ? cabs(s.at.directions[j]) : 1;
        if (!isfinite(cabs(s.at.places[j])) || !isfinite(length) || length == 0)
            arena_fail(a, LOCKSTEP_BAD_INPUT, "%s: error: '%s' has %s", block->place,
                       block->joints[j].name,
                       length == 0 ? "a direction of no length" : "a place that is not finite");
        s.at.directions[j] /= length;
    }
    return s;
}

int sketch_joint(arena *a, const linkage_sketch *s, const char *name, const char *purpose) {
    char *tidy = arena_format(a, "%s", name ? name : "");
    tidy_text(tidy);
    const char *names[LINKAGE_MAX_JOINTS];
    for (int j = 0; j < s->block.joint_count; j++)
        if (strcmp(tidy, names[j] = s->block.joints[j].name) == 0)
            return j;
    arena_fail(a, LOCKSTEP_BAD_INPUT, "%s: %s has no joint '%.60s'. Its joints are %s", purpose,
               s->name, tidy, list_of_names(a, names, s->block.joint_count));
}

int sketch_link(arena *a, const linkage_sketch *s, const char *name, const char *purpose) {
    uint32_t wanted = 0;
    for (char *rest = arena_format(a, "%s", name ? name : ""), *part; (part = strsep(&rest, "-"));)
        wanted |= 1U << sketch_joint(a, s, part, purpose);
    int found = 0, count = 0;
    const char *names[LINKAGE_MAX_LINKS];
    for (int l = 1; l < s->block.link_count; l++) {
        uint32_t missing = wanted;
        for (int i = 0; i < s->block.links[l].joint_count; i++)
            missing &= ~(1U << s->block.links[l].joints[i]);
        found = missing ? found : l;
        count += !missing;
        names[l] = sketch_link_name(a, s, l);
    }
    if (count != 1)
        arena_fail(a, LOCKSTEP_BAD_INPUT,
                   "%s: %s moving link has the joints '%.60s'. The links are %s", purpose,
                   count ? "more than one" : "no", name,
                   list_of_names(a, names + 1, s->block.link_count - 1));
    return found;
}

const char *sketch_link_name(arena *a, const linkage_sketch *s, int link) {
    const model_link *body = &s->block.links[link];
    text name = {.arena = a};
    for (int i = 0; link > 0 && i < body->joint_count; i++)
        text_print(&name, "%s%s", i ? "-" : "", s->block.joints[body->joints[i]].name);
    return link > 0 ? name.data : "ground";
}

model *sketch_model(arena *a, const linkage_sketch *s) {
    model *m = NEW(a, model, 1);
    m->name = s->name;
    m->linkage = s->block;
    m->linkage.links = COPY(a, s->block.links, s->block.link_count);
    for (int l = 0; l < s->block.link_count; l++) {
        m->linkage.links[l].carries_task = false;
        m->linkage.links[l].column = -1;
    }
    return m;
}
