/* A linkage's topology: its coordinates, loops and mobility, and the groups that a driver moves. */
#include "compiler/linkage/linkage.h"

#include "compiler/linkage/placed.h"

#define REFUSE(a, k, format, ...) \
    arena_fail(a, LOCKSTEP_BAD_INPUT, "%s: error: " format, (k)->place, __VA_ARGS__)

static int members(link_set set) {
    return __builtin_popcount(set);
}

bool linkage_adjacent_pins(const mechanism *k, int first, int second) {
    return k->slider_of[first] < 0 && k->slider_of[second] < 0 && k->ends[first][1] >= 0 &&
           k->ends[second][1] >= 0 && k->holders[first] & k->holders[second];
}

uint32_t linkage_ground_joints(const mechanism *k) {
    uint32_t joints = 0;
    for (int j = 0; j < k->model->linkage.joint_count; j++)
        joints |= (uint32_t)(k->ends[j][0] == 0 && k->slider_of[j] < 0) << j;
    return joints;
}

/* The links of `within` that joints connect to `from`. */
static link_set connected_links(link_set from, link_set within, const link_set *holders,
                                int count) {
    for (link_set before = 0; before != from;) {
        before = from;
        for (int j = 0; j < count; j++)
            from |= holders[j] & from ? holders[j] & within : 0;
    }
    return from;
}

static void check_limits(arena *a, const model *m) {
    const model_linkage *k = &m->linkage;
    if (!k->place)
        arena_fail(a, LOCKSTEP_BAD_INPUT,
                   "%s has no linkage block, so it can be solved but not synthesised", m->name);
    if (k->link_count > LINKAGE_MAX_LINKS || k->joint_count > LINKAGE_MAX_JOINTS)
        REFUSE(a, k, "a linkage has at most %d links and %d joints", LINKAGE_MAX_LINKS,
               LINKAGE_MAX_JOINTS);
    if (!linkage_is_placed(m) &&
        (m->task.positions < 2 || m->task.positions > LINKAGE_MAX_POSITIONS))
        REFUSE(a, k, "a linkage's task has from 2 to %d positions", LINKAGE_MAX_POSITIONS);
}

static void find_ends(arena *a, mechanism *k) {
    const model_linkage *block = &k->model->linkage;
    for (int j = 0; j < block->joint_count; j++) {
        const model_joint *joint = &block->joints[j];
        const bool slides = joint_slides(block, j);
        if (!k->holders[j])
            REFUSE(a, block, "the joint '%s' is on no link; add it to one", joint->name);
        if (slides && members(k->holders[j]) != 2)
            REFUSE(a, block, "the slider '%s' must be on two links, its guide and its block",
                   joint->name);
        const link_set rest = k->holders[j] & (k->holders[j] - 1);
        k->ends[j][0] = __builtin_ctz(k->holders[j]);
        k->ends[j][1] = rest ? __builtin_ctz(rest) : -1;
        k->slider_of[j] = slides ? k->slider_count++ : -1;
        k->loop_count += members(k->holders[j]) - 1;
    }
    k->loop_count -= block->link_count - 1;
    for (int d = 0; d < block->driver_count; d++)
        if (k->ends[block->drivers[d]][1] < 0)
            REFUSE(a, block, "the driver '%s' is on one link only; a driver joins two",
                   block->joints[block->drivers[d]].name);
}

/* Gives each set of links that turn together one coordinate. The two links of a slider do. */
static void find_turns(mechanism *k) {
    const model_linkage *block = &k->model->linkage;
    link_set slid[LINKAGE_MAX_JOINTS], seen = 0;
    for (int j = 0; j < block->joint_count; j++)
        slid[j] = k->slider_of[j] >= 0 ? k->holders[j] : 0;
    for (int l = 0; l < block->link_count; l++) {
        if (seen >> l & 1)
            continue;
        const link_set together = connected_links(1U << l, ~0U, slid, block->joint_count);
        for (int other = 0; other < block->link_count; other++)
            if (together >> other & 1)
                k->turn_of[other] = l == 0 ? -1 : k->turn_count;
        k->turn_count += l > 0;
        seen |= together;
    }
}

static void find_carried(arena *a, mechanism *k) {
    const model_linkage *block = &k->model->linkage;
    k->task_link = -1;
    for (int c = 0; c < k->model->task.column_count; c++)
        k->carried_by[c] = -1;
    for (int l = 1; l < block->link_count; l++) {
        const model_link *link = &block->links[l];
        if (link->carries_task && k->task_link >= 0)
            REFUSE(a, block, "%s", "only one link can carry the task");
        if (link->carries_task && (k->task->x < 0 || k->task->y < 0))
            REFUSE(a, block, "%s", "a link carries the task, which then needs columns x and y");
        k->task_link = link->carries_task ? l : k->task_link;
        if (link->column < 0)
            continue;
        int coordinate = k->turn_of[l];
        for (int i = 0; i < link->joint_count && !k->task->angular[link->column]; i++)
            if (k->slider_of[link->joints[i]] >= 0)
                coordinate = k->turn_count + k->slider_of[link->joints[i]];
        if (coordinate < 0)
            REFUSE(a, block, "the link that carries the angle '%s' cannot turn",
                   k->model->task.columns[link->column]);
        k->carried_by[link->column] = coordinate;
    }
}

static bool is_fourbar(const mechanism *k) {
    const model_linkage *block = &k->model->linkage;
    if (block->link_count != 4 || k->slider_count > 0 || k->loop_count != 1)
        return false;
    for (int d = 0; d < block->driver_count; d++)
        if (k->ends[block->drivers[d]][0] != 0)
            return false;
    int pins[4] = {0};
    for (int j = 0; j < block->joint_count; j++) {
        if (members(k->holders[j]) > 2)
            return false;
        for (int end = 0; end < 2 && k->ends[j][1] >= 0; end++)
            pins[k->ends[j][end]]++;
    }
    return pins[0] == 2 && pins[1] == 2 && pins[2] == 2 && pins[3] == 2;
}

mechanism *linkage_topology(arena *a, const model *m) {
    check_limits(a, m);
    const model_linkage *block = &m->linkage;
    mechanism *k = NEW(a, mechanism, 1);
    k->model = m;
    k->task = linkage_is_placed(m) ? placed_task_traits(a, m) : task_traits_of(a, m);
    k->carried_by = NEW(a, int, m->task.column_count);
    for (int l = 0; l < block->link_count; l++)
        for (int i = 0; i < block->links[l].joint_count; i++)
            k->holders[block->links[l].joints[i]] |= 1U << l;
    find_ends(a, k);
    const link_set grounded = connected_links(1, ~0U, k->holders, block->joint_count);
    if (members(grounded) < block->link_count)
        REFUSE(a, block, "no chain of joints leads from the ground to the link with '%s'",
               block->joints[block->links[__builtin_ctz(~grounded)].joints[0]].name);
    find_turns(k);
    k->coordinate_count = k->turn_count + k->slider_count;
    k->mobility = k->coordinate_count - 2 * k->loop_count;
    k->fourbar = is_fourbar(k);
    find_carried(a, k);
    return k;
}

/* ---- Assur's groups ---- */

static void lock_driver(const mechanism *k, int joint, int *locked) {
    for (int c = 0; c < k->coordinate_count; c++)
        locked[c] = c;
    const int first = k->turn_of[k->ends[joint][0]], second = k->turn_of[k->ends[joint][1]];
    if (k->slider_of[joint] >= 0)
        locked[k->turn_count + k->slider_of[joint]] = -1;
    else if (first != second)
        locked[first > second ? first : second] = first > second ? second : first;
}

/* Gruebler's count for a connected set of links: its free coordinates, less two for each loop. */
static int freedom(const mechanism *k, link_set set, const int *locked) {
    const model_linkage *block = &k->model->linkage;
    uint64_t moving = 0;
    int loops = 1 - members(set);
    for (int l = 0; l < block->link_count; l++)
        if (set >> l & 1 && k->turn_of[l] >= 0 && locked[k->turn_of[l]] >= 0)
            moving |= (uint64_t)1 << locked[k->turn_of[l]];
    for (int j = 0; j < block->joint_count; j++) {
        const int inside = members(k->holders[j] & set), travel = k->turn_count + k->slider_of[j];
        loops += inside > 1 ? inside - 1 : 0;
        if (k->slider_of[j] >= 0 && inside == 2 && locked[travel] >= 0)
            moving |= (uint64_t)1 << travel;
    }
    return __builtin_popcountll(moving) - 2 * loops;
}

int linkage_groups(arena *a, const mechanism *k, int driver, link_set *groups, int *locked) {
    const model_linkage *block = &k->model->linkage;
    const int joint = block->drivers[driver];
    link_set placed = 1, all = (1U << block->link_count) - 1;
    lock_driver(k, joint, locked);
    int count = 0;
    for (; placed != all; placed |= groups[count++]) {
        link_set best = 0, rest = all & ~placed;
        bool jammed = false;
        for (link_set group = rest; group; group = (group - 1) & rest) {
            const link_set set = placed | group;
            if (connected_links(placed, set, k->holders, block->joint_count) != set)
                continue;
            const int left = freedom(k, set, locked);
            jammed |= left < 0;
            if (left == 0 && (!best || members(group) <= members(best)))
                best = group;
        }
        if (jammed || !best)
            REFUSE(a, block,
                   "the driver '%s' does not move the whole linkage: one part is rigid, and "
                   "another is loose",
                   block->joints[joint].name);
        groups[count] = best;
    }
    return count;
}

const mechanism *linkage_compile(arena *a, const model *m) {
    mechanism *k = linkage_topology(a, m);
    if (k->mobility != 1 || k->loop_count < 1)
        REFUSE(a, &m->linkage,
               "the linkage has mobility %d and %d closed loop%s, and synthesis needs mobility 1 "
               "and a loop; look at which joints each link lists",
               k->mobility, k->loop_count, k->loop_count == 1 ? "" : "s");
    linkage_build_loops(a, k);
    if (!linkage_is_placed(m))
        linkage_build_poses(a, k);
    return k;
}
