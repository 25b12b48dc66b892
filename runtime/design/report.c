/* A search in words, as JSON and as a page. */
#include "runtime/design/presentation.h"

#include "runtime/export/json_values.h"
#include "runtime/export/page.h"

#include <inttypes.h>

/* Of the summary. */
enum { SUMMARY_VERSION = 1 };
/* A page has the first of the list, and the one that was chosen. */
enum { MOST_REPORTED = 50 };

void outcome_explain(text *to, const design_request *r, const search_outcome *outcome) {
    text_print(to, "no mechanism was found within the limits, which does not show that there is "
                   "none. More effort or more links may find one.\n");
    if (outcome->nearest)
        miss_explain(to, r, outcome->nearest);
    else
        text_print(to, "None made its stroke without a dead point, so loosening min-transmission, "
                       "max-link-ratio or within may help too.\n");
}

/* Of the errors, with a space before it. */
static const char *error_unit(arena *a, const design_request *r) {
    if (r->target.kind == LOCKSTEP_TASK_FUNCTION && !r->target.output_slides)
        return " degrees";
    return r->task.unit ? arena_format(a, " %s", r->task.unit) : "";
}

void search_describe(text *to, const finished_search *f) {
    const search_outcome *o = &f->outcome;
    for (const tier_counts *tier = o->tiers; tier < o->tiers + o->tier_count; tier++) {
        const found_design *d = o->designs;
        while (d < o->designs + o->count && d->contender->described.links != tier->links)
            d++;
        text_print(to, "%d links: %" PRIu64 " seeds of %d topolog%s", tier->links, tier->seeds,
                   tier->topologies, tier->topologies == 1 ? "y" : "ies");
        if (d < o->designs + o->count)
            text_print(to, ". The best is row %d, %s, with an RMS error of %.3g%s",
                       (int)(d - o->designs) + 1, d->contender->described.name, d->rms_error,
                       error_unit(to->arena, f->request));
        text_print(to, ".\n");
    }
    text_print(to, "%d design%s in %.1f s on %s.\n", o->count, o->count == 1 ? "" : "s", f->seconds,
               o->device);
}

static json_t *describe_tiers(arena *a, const search_outcome *o) {
    json_t *tiers = json_make(a, "[]");
    for (const tier_counts *t = o->tiers; t < o->tiers + o->tier_count; t++)
        json_push(a, tiers,
                  json_make(a, "{si si sO si si si}", "links", t->links, "topologies",
                            t->topologies, "seeds", json_whole(a, t->seeds), "finished",
                            t->finished, "simulated", t->simulated, "passed", t->passed));
    return tiers;
}

void search_summarise(text *to, const finished_search *f) {
    arena *a = to->arena;
    const search_outcome *o = &f->outcome;
    text advice = {.arena = a};
    if (o->nearest)
        miss_explain(&advice, f->request, o->nearest);
    json_t *seconds = json_make(a, "{sf sf sf}", "compile", f->compile_seconds, "solve",
                                f->seconds - f->compile_seconds, "total", f->seconds);
    append_json(to,
                json_make(a, "{ss si sO si si sO sO sO}", "format", "lockstep-search", "version",
                          SUMMARY_VERSION, "device", json_text(a, o->device), "positions",
                          f->request->task.positions, "designs", o->count, "tiers",
                          describe_tiers(a, o), "nearest_miss", json_text(a, advice.data),
                          "seconds", seconds),
                JSON_INDENT(2));
    text_print(to, "\n");
}

/* ---- The page ---- */

/* For each position: x, y and the output, and then the half-widths of their zones. */
static json_t *describe_target(arena *a, const design_request *r) {
    json_t *all = json_make(a, "[]");
    for (int j = 0; j < r->task.positions; j++) {
        double values[2 * ERRORS];
        for (int i = 0; i < ERRORS; i++) {
            const int column = target_column(&r->target, i);
            const double zone = target_zone(&r->target, j, i);
            values[i] = column < 0 ? NAN : r->task.values[j * r->task.column_count + column];
            values[ERRORS + i] = zone < 0 ? NAN : zone;
        }
        json_push(a, all, json_numbers(a, values, LENGTH(values)));
    }
    return all;
}

/* For each position: the driver's input, and the three errors. */
static json_t *describe_errors(arena *a, const design_request *r, const found_design *d) {
    json_t *all = json_make(a, "[]");
    for (int j = 0; j < r->task.positions; j++) {
        const met_position *met = &d->met[j];
        const double values[] = {met->input, met->errors[ERROR_X], met->errors[ERROR_Y],
                                 met->errors[ERROR_OUTPUT]};
        json_push(a, all, json_numbers(a, values, LENGTH(values)));
    }
    return all;
}

static json_t *describe_found(arena *a, const design_request *r, const found_design *d) {
    const lockstep_topology *t = &d->contender->described;
    return json_make(a, "{sO sO si si sf sf sf sf sf sf sO}", "topology", json_text(a, t->name),
                     "family", json_text(a, t->family), "links", t->links, "sliders", t->sliders,
                     "rms", d->rms_error, "worst", d->max_error, "worstAngle", d->max_angle_error,
                     "transmission", d->transmission, "ratio", d->link_ratio, "stroke", d->stroke,
                     "errors", describe_errors(a, r, d));
}

void search_report(text *to, const finished_search *f, size_t chosen) {
    arena *a = to->arena;
    const design_request *r = f->request;
    const search_outcome *o = &f->outcome;
    const found_design *shown = o->count ? o->designs : o->nearest;
    const int count = o->count ? (int)fmin(o->count, MOST_REPORTED) : 1;
    const design_view **views = NEW(a, const design_view *, count);
    json_t *found = json_make(a, "[]");
    lockstep_synthesis job = {0};
    for (int i = 0; i < count; i++) {
        const found_design *d =
            &shown[i == count - 1 && chosen > (size_t)i && o->count ? chosen : (size_t)i];
        views[i] = design_view_of(a, f, d, &job);
        json_push(a, found, describe_found(a, r, d));
    }
    job.constraints = r->constraints.items;
    job.constraint_count = r->constraints.count;
    text advice = {.arena = a};
    if (!o->count)
        miss_explain(&advice, r, shown);
    json_t *search =
        json_make(a, "{sO sO sb sb sf sO sO sO}", "target", describe_target(a, r), "found", found,
                  "closed", r->closed, "wholeTurn", r->whole_turn, "leastTransmission",
                  r->transmission, "errorUnit", json_text(a, error_unit(a, r)), "advice",
                  json_text(a, advice.data), "tiers", describe_tiers(a, o));
    page_write(to, &(report_page){.linkage = views[0]->linkage,
                                  .job = &job,
                                  .counts = &(lockstep_counts){0},
                                  .seed = f->seed,
                                  .listed = o->count > 0,
                                  .views = views,
                                  .view_count = (size_t)count,
                                  .chosen = chosen + 1,
                                  .search = search});
}
