/* An entry of the atlas in words: its name, its family and its .poly file. */
#include "compiler/topology/atlas.h"

#include "compiler/topology/topology.h"
#include "support/text.h"

#include <stdio.h>
#include <string.h>

/* The letters of each link's joints. */
typedef struct lettering {
    char of[ATLAS_MOST_LINKS][ATLAS_MOST_LINKS + 1];
} lettering;

static void add_letter(char *link, char letter) {
    link[strlen(link)] = letter;
}

/* Letters the joints as is usual for a four-bar: the driver is O, and the other pivots come last.
 * A link lists its slider on the ground last, since that is the one whose travel it carries. */
static lettering letters_of(const atlas_entry *e) {
    lettering l = {0};
    const char *pins = "ABCDEFGHJK", *sliders = "ST";
    if (e->joints[0][1] == ATLAS_PIN)
        l.of[0][0] = l.of[1][0] = 'O';
    for (int pass = 1; pass <= e->links; pass++)
        for (int i = pass % e->links, j = i + 1; j < e->links; j++) {
            if (!e->joints[i][j] || (j == 1 && e->joints[i][j] == ATLAS_PIN))
                continue;
            const char letter = e->joints[i][j] == ATLAS_PIN ? *pins++ : *sliders++;
            add_letter(l.of[i], letter);
            add_letter(l.of[j], letter);
        }
    return l;
}

const char *atlas_name(arena *a, const atlas_entry *e) {
    const lettering l = letters_of(e);
    char name[sizeof l.of + 2];
    int length = 0;
    for (int i = 0; i < e->links; i++)
        length += snprintf(name + length, sizeof name - (size_t)length, "%s%s%s", i ? "-" : "",
                           l.of[i], i && i == e->output ? "P" : "");
    return arena_format(a, "%s", name);
}

/* A six-bar has two ternary links. Watt's are joined, and Stephenson's are not. */
const char *atlas_family(const atlas_entry *e) {
    if (e->links != 6)
        return e->links == 4 ? "four-bar" : "eight-bar";
    const lettering l = letters_of(e);
    int first = 0, second = e->links - 1;
    while (strlen(l.of[first]) != 3)
        first++;
    while (strlen(l.of[second]) != 3)
        second--;
    if (e->joints[first][second])
        return first == 0 ? "Watt II" : "Watt I";
    if (first == 0)
        return "Stephenson III";
    return e->joints[0][first] && e->joints[0][second] ? "Stephenson I" : "Stephenson II";
}

static const char *problem_text(arena *a, const atlas_entry *e, lockstep_task_kind kind,
                                int positions) {
    static const char *const columns[] = {[LOCKSTEP_TASK_PATH] = "x, y",
                                          [LOCKSTEP_TASK_TIMED_PATH] = "input, x, y",
                                          [LOCKSTEP_TASK_POSES] = "angle, x, y",
                                          [LOCKSTEP_TASK_FUNCTION] = "input, output"};
    const bool function = kind == LOCKSTEP_TASK_FUNCTION;
    const lettering l = letters_of(e);
    text t = {.arena = a};
    text_print(&t, "# The %s %s.\ntask %d positions (%s);\nlinkage {\n", atlas_family(e),
               atlas_name(a, e), positions, columns[kind]);
    for (int i = 0; i < atlas_sliders(e); i++)
        text_print(&t, "  slider %c;\n", 'S' + i);
    for (int i = 0; i < e->links; i++) {
        text_print(&t, "  %s", i ? "link" : "ground");
        for (const char *joint = l.of[i]; *joint; joint++)
            text_print(&t, "%s %c", joint == l.of[i] ? "" : ",", *joint);
        if (i == e->output)
            text_print(&t, "%s", function ? " carries output" : ", P carries task");
        if (i == 1 && (function || kind == LOCKSTEP_TASK_TIMED_PATH))
            text_print(&t, " carries input");
        text_print(&t, ";\n");
    }
    text_print(&t, "  drivers %c;\n}\n", l.of[0][0]);
    return t.data;
}

const char *atlas_problem(arena *a, const atlas_entry *e, lockstep_task_kind kind, int positions) {
    if (!positions) {
        arena *scratch = arena_child(a);
        const char *least = problem_text(scratch, e, kind, 2);
        const model *m = model_parse(scratch, least, strlen(least), atlas_name(scratch, e), false);
        positions = topology_count(scratch, topology_of(scratch, m)).most_positions;
        arena_free(scratch);
    }
    return problem_text(a, e, kind, positions);
}
