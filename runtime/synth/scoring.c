/* Runs the `scoring` kernel over a worker's analysed rows. The worker remembers the best rows and
 * the nearest misses of all its chunks, and gives their scores to the kernel as cutoffs. So after a
 * while hardly any row has to be copied to the host. */
#include "runtime/synth/worker.h"

#include "runtime/kernels/linkage/tolerances.h"

#include <math.h>
#include <string.h>
#include <sys/param.h>

/* Rows leave the device through a buffer. It has room for LEAST_ROWS and one in every ROW_SHARE of
 * the rows that a chunk can have, up to MOST_ROWS. So it shrinks with the chunk when a GPU has
 * little free memory. */
enum { LEAST_ROWS = 4096, ROW_SHARE = 8, MOST_ROWS = 1 << 14 };

/* The table of the cells' best scores is at most a third full, unless it has reached MOST_RECORDS.
 * It is uploaded after FEWEST_UNSENT changes, plus one for every UNSENT_SHARE entries. */
enum { RECORDS_PER_CELL = 3, MOST_RECORDS = 1 << 18, FEWEST_UNSENT = 16, UNSENT_SHARE = 256 };

static size_t row_width(const synthesis_run *run) {
    return (size_t)run->columns + (size_t)run->shortlist->constraints.count;
}

static void open_cutoffs(synthesis_worker *w, chunk *c) {
    const shortlist *s = w->run->shortlist;
    scoring_cutoffs *own = &w->scoring.cutoffs;
    *own = (scoring_cutoffs){
        .measure = s->measure, .sense = s->sense, .distinct = s->measure >= 0 ? s->distinct : 0};
    w->best = best_create(c->arena, s->best.wanted);
    w->misses = misses_create(c->arena, &s->constraints);
    w->task = NEW(c->arena, double, s->mechanism->task->value_count);
    if (own->distinct == 0)
        return;
    size_t count = 1;
    while (count < RECORDS_PER_CELL * s->best.wanted && count < MOST_RECORDS)
        count *= 2;
    w->records = NEW(c->arena, cell_best, count);
    own->records = DEVICE_COPY(c->stream, w->records, count);
    own->record_mask = (uint32_t)count - 1;
}

size_t scoring_row_bytes(const synthesis_run *run) {
    const size_t row = sizeof(row_label) + row_width(run) * sizeof(double);
    return row * (size_t)run->shortlist->constraints.labelling_count / ROW_SHARE + 1;
}

void scoring_open(synthesis_worker *w, chunk *c, uint64_t most_rows) {
    const synthesis_run *run = w->run;
    const constraint_table *table = &run->shortlist->constraints;
    const double tolerance = run->request->machining_tolerance;
    stream *s = c->stream;
    most_rows *= (uint64_t)table->labelling_count;
    const uint32_t room =
        (uint32_t)MIN(MIN(most_rows, LEAST_ROWS + most_rows / ROW_SHARE), MOST_ROWS);
    w->scoring = (scoring_arguments){
        .tasks = w->draw.tasks,
        .candidates = run->problem->candidates,
        .nominal = w->draw.source.nominal,
        .tolerances = DEVICE_COPY(
            s,
            task_zone_widths(c->arena, run->solver->model, run->request->positions, &run->source),
            run->user_values),
        .machining_tolerance = tolerance > 0 ? tolerance : 1,
        .table = constraint_table_upload(s, *table),
        .room = room,
        .labels = DEVICE_NEW(s, row_label, room),
        .rows = DEVICE_NEW(s, double, room *row_width(run)),
        .counters = w->filter.counters};
    w->batch = room / (uint32_t)table->labelling_count;
    w->labels = stream_alloc_host(s, room, sizeof(row_label));
    w->values = stream_alloc_host(s, room * row_width(run), sizeof(double));
    open_cutoffs(w, c);
}

/* Records only save work, so where there is no room the one with the lowest score is dropped. */
static void note_record(synthesis_worker *w, const design_row *row) {
    const uint32_t mask = w->scoring.cutoffs.record_mask;
    cell_best *place = &w->records[row->cell & mask];
    for (uint32_t probe = 1; probe < CELL_PROBES && place->cell && place->cell != row->cell;
         probe++) {
        cell_best *next = &w->records[(row->cell + probe) & mask];
        if (!next->cell || next->cell == row->cell || next->score < place->score)
            place = next;
    }
    if (place->cell != row->cell || place->score < row->score)
        *place = (cell_best){row->cell, row->score};
    w->unsent++;
}

static void take_row(synthesis_worker *w, chunk *c, design_row row, uint32_t index) {
    const shortlist *s = w->run->shortlist;
    if (s->measure >= 0) {
        const double *listed =
            w->list ? w->list + (size_t)index * (size_t)w->run->user_values : NULL;
        shortlist_task(c->scratch, s, w->task, row.task, listed);
        shortlist_score(s, &row, w->task);
        if (w->records)
            note_record(w, &row);
        if (!best_offer(&w->best, &row))
            return;
    }
    row.values = COPY(c->scratch, row.values, row.columns);
    *APPEND(c->scratch, w->rows.rows, w->rows.count) = row;
}

static void take_miss(synthesis_worker *w, const design_row *row) {
    lockstep_miss miss = {.task = row->task, .driver = row->driver, .defect = row->defect};
    memcpy(miss.values, row->values, row->columns * sizeof *row->values);
    memcpy(miss.shortfalls, row->values + row->columns,
           (size_t)w->scoring.table.count * sizeof *row->values);
    misses_offer(w->misses, &miss);
}

static void fetch_rows(synthesis_worker *w, chunk *c, uint32_t count) {
    const size_t width = row_width(w->run), first_measure = (size_t)w->run->first_measure;
    stream_download(c->stream, w->labels, w->scoring.labels, count * sizeof *w->labels);
    stream_download(c->stream, w->values, w->scoring.rows, count * width * sizeof *w->values);
    for (uint32_t i = 0; i < count; i++) {
        const row_label *label = &w->labels[i];
        const uint32_t index = label->linkage / w->scoring.candidates;
        double *clearance = w->values + i * width + first_measure + MEASURE_CLEARANCE;
        *clearance =
            *clearance < VERY_LARGE ? *clearance : INFINITY; /* which kernels cannot name */
        const design_row row = {.task = w->first + index,
                                .candidate = label->linkage % w->scoring.candidates,
                                .driver = label->driver,
                                .defect = label->defect,
                                .columns = (uint8_t)w->run->columns,
                                .first_measure = (uint8_t)first_measure,
                                .values = w->values + i * width};
        if (label->missed)
            take_miss(w, &row);
        else
            take_row(w, c, row, index);
    }
}

/* Only what comes from this chunk or from those delivered before it may raise a cutoff. Otherwise a
 * checkpoint could lack a row that was beaten by one which it also lacks. */
static void update_cutoffs(synthesis_worker *w, chunk *c) {
    scoring_cutoffs *own = &w->scoring.cutoffs;
    /* Trimming sorts the list, so it waits until the list has grown by a quarter. */
    if (w->best.count > w->best.wanted + w->best.wanted / 4)
        best_trim(&w->best);
    own->threshold = fmax(w->best.threshold, w->run->threshold);
    const bool seeking = !w->run->any_kept && w->totals[COUNTER_KEPT] == 0;
    for (int kind = 0; kind < MISS_KINDS; kind++)
        own->nearest[kind] = seeking ? w->misses->totals[kind] : -1;
    if (w->unsent >= FEWEST_UNSENT + own->record_mask / UNSENT_SHARE) {
        stream_upload(c->stream, (cell_best *)own->records, w->records,
                      (own->record_mask + 1) * sizeof *w->records);
        w->unsent = 0;
    }
}

/* A batch that overflows the buffer of rows is done again in quarters. Batches grow by as much as
 * would still have fitted: twice if the buffer was under half full, and 4 times under an eighth. */
void scoring_run(synthesis_worker *w, chunk *c, uint32_t count) {
    const uint32_t room = w->scoring.room, safe = room / (uint32_t)w->scoring.table.labelling_count;
    w->scoring.ends = c->roots;
    for (uint32_t done = 0; done < count;) {
        const uint32_t batch = MIN(count - done, w->batch);
        update_cutoffs(w, c);
        w->scoring.analysed = w->analysis.listed + done;
        const uint32_t rows = synthesis_launch(w, c, KERNEL_SCORING, &w->scoring, batch);
        if (rows > room) {
            w->batch = MAX(batch / 4, safe);
            continue;
        }
        synthesis_add_counters(w);
        if (rows > 0)
            fetch_rows(w, c, rows);
        if (batch == w->batch && rows < room / 2 && batch < UINT32_MAX / 4)
            w->batch *= rows < room / 8 ? 4 : 2;
        done += batch;
    }
}
