/* lockstep topologies: the list of linkages, or one of them as a problem. */
#include "cli/options.h"
#include "cli/output/file.h"

enum { MOST_LINKS = 8, MOST_SLIDERS = 2 };

static int kind, links = 6, sliders = 1, positions;
static const char *output_path;

static const option_group topology_options = {
    "Options", (const option[]){
                   {"for", "none|path|timed-path|poses|function",
                    "The kind of task. With any but none, each choice of output is a topology",
                    .choice = &kind},
                   {"links", "N", "List those with up to 4, 6 or 8 links (default 6)",
                    .integer = &links, .least = 4, .most = MOST_LINKS},
                   {"sliders", "N", "And up to so many prismatic joints (default 1)",
                    .integer = &sliders, .most = MOST_SLIDERS},
                   {"positions", "N", "Of NAME's task (default: the most that it can meet exactly)",
                    .integer = &positions, .least = 2},
                   {"output", "FILE", "Write here and not to standard output", .letter = 'o',
                    .output = &output_path},
                   {0}}};

static void append_list(buffer *page, const lockstep_topologies *all) {
    const lockstep_topology *t;
    buffer_print(page, "topology,family,links,sliders\n");
    for (int i = 0; (t = lockstep_topologies_at(all, i)); i++)
        buffer_print(page, "%s,%s,%d,%d\n", t->name, t->family, t->links, t->sliders);
}

static void append_problem(buffer *page, const lockstep_topologies *all, const char *name) {
    const lockstep_topology *t;
    int index = 0;
    while ((t = lockstep_topologies_at(all, index)) && strcmp(t->name, name) != 0)
        index++;
    if (!t)
        refuse("'%s' is no topology for this kind of task. Leave out the name to list them", name);
    char *text;
    lockstep_error error;
    require(lockstep_topologies_problem(all, index, positions, &text, &error), &error);
    buffer_print(page, "%s", text);
    lockstep_free(text);
}

static int run_topologies(const char *const *arguments) {
    const char *name = arguments[0];
    if (name && kind == LOCKSTEP_TASK_NONE)
        refuse("say what %s is for, as in --for path", name);
    if (positions && !name)
        refuse("--positions goes with the name of a topology");
    if (name) { /* A name says how many links and sliders it has. */
        int named = 1;
        for (const char *c = name; *c; c++)
            named += *c == '-';
        links = named == 4 || named == 6 ? named : MOST_LINKS;
        sliders = !!strchr(name, 'S') + !!strchr(name, 'T');
    }
    lockstep_topologies *all;
    lockstep_error error;
    require(lockstep_topologies_create(&all, (lockstep_task_kind)kind, links, sliders, &error),
            &error);
    buffer page = {0};
    if (name)
        append_problem(&page, all, name);
    else
        append_list(&page, all);
    output_whole(output_path, page.data, page.length);
    release(page.data);
    lockstep_topologies_free(all);
    return STATUS_FINISHED;
}

const command topologies_command = {
    "topologies",
    {"[NAME]"},
    "list every linkage of up to eight links, or write one as a problem",
    "Lists the planar linkages that have one degree of freedom and a driver on the ground. With "
    "NAME, it writes that one as a .poly file for `lockstep synth`.",
    "  lockstep topologies --for function --sliders 0\n"
    "  lockstep topologies OC-OA-BC-ABP --for poses -o fourbar.poly\n",
    {&topology_options},
    run_topologies};
