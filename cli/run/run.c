/* A lone process writes straight to the streams. Under MPI each range of instances goes to rank 0
 * as one piece, and pieces that arrive early wait in a scratch file. */
#include "cli/run/run.h"

#include "cli/base/clock.h"
#include "cli/base/hash.h"
#include "cli/output/file.h"
#include "cli/output/progress.h"
#include "cli/run/batches.h"
#include "cli/run/ranks.h"

#include <unistd.h>

/* Each rank gets about this many claims at the least, so that all finish close together. */
enum { CLAIMS_A_RANK = 8 };

static bool resume, no_mpi;
static const char *folder;
static double interval = 5;

const option_group long_run_options = {
    "Long runs",
    (const option[]){
        {"resume", NULL, "Go on from the checkpoint of an interrupted run of the same command",
         .flag = &resume, .incidental = true},
        {"checkpoint", "DIR",
         "Keep the checkpoint here (default: FILE.checkpoint for -o FILE, and none otherwise)",
         .text = &folder, .incidental = true},
        {"checkpoint-every", "SECONDS", "The time between checkpoints (default 5)",
         .number = &interval, .incidental = true},
        {"no-mpi", NULL, "Under mpirun or srun, run by itself and share no work", .flag = &no_mpi,
         .incidental = true},
        {0}}};

typedef struct parked_piece {
    uint64_t first, offset, length;
} parked_piece;

static struct {
    const char *path;
    const heading *heading;
    bool has_checkpoint, gathered, on_terminal;
    double began;
    uint64_t total;
    buffer in_hand[STREAMS]; /* this rank's piece */

    /* On rank 0. */
    output direct; /* where the output goes if it need not be held back */
    store own[STREAMS], *streams[STREAMS];
    run_state state, resumed;
    uint64_t next; /* the first instance not handed out */
    store parking;
    buffer parked;
    lockstep_summary others;
} books;

static void add_counts(lockstep_counts *sum, const lockstep_counts *more) {
    uint64_t a[sizeof *sum / sizeof(uint64_t)], b[LENGTH(a)];
    memcpy(a, sum, sizeof a);
    memcpy(b, more, sizeof b);
    for (size_t i = 0; i < LENGTH(a); i++)
        a[i] += b[i];
    memcpy(sum, a, sizeof a);
}

double run_seconds(void) {
    return books.resumed.seconds + clock_now() - books.began;
}

static void mark(void) {
    for (int i = 0; i < STREAMS; i++) {
        /* A heading waits for its first row, so that no progress bar comes between them. */
        if (books.streams[i] != &books.direct.bytes || books.state.rows)
            store_flush(books.streams[i]);
        books.state.lengths[i] = store_length(books.streams[i]);
    }
    books.state.seconds = run_seconds();
    if (books.has_checkpoint)
        checkpoint_mark(&books.state);
}

static void advance(uint64_t count, uint64_t rows, const lockstep_counts *counts) {
    books.state.done += count;
    books.state.rows += rows;
    add_counts(&books.state.counts, counts);
    mark();
}

static void take_piece(const char *message) {
    request r;
    memcpy(&r, message, sizeof r);
    message += sizeof r;
    for (int i = 0; i < STREAMS; message += r.lengths[i++])
        store_append(books.streams[i], message, r.lengths[i]);
    advance(r.range.count, r.rows, &r.counts);
}

static bool take_parked_piece(void) {
    parked_piece *pieces = (parked_piece *)books.parked.data;
    size_t count = books.parked.length / sizeof *pieces;
    for (size_t i = 0; i < count; i++) {
        if (pieces[i].first != books.state.done)
            continue;
        char *message = reallocate(NULL, pieces[i].length);
        store_read(&books.parking, pieces[i].offset, message, pieces[i].length);
        store_discard(&books.parking, pieces[i].offset, pieces[i].length);
        take_piece(message);
        release(message);
        pieces[i] = pieces[count - 1];
        books.parked.length -= sizeof *pieces;
        return true;
    }
    return false;
}

static void put_instances(const request *r, const buffer *message) {
    if (r->range.first != books.state.done) {
        parked_piece piece = {r->range.first, store_length(&books.parking), message->length};
        store_append(&books.parking, message->data, message->length);
        buffer_append(&books.parked, &piece, sizeof piece);
        return;
    }
    take_piece(message->data);
    while (take_parked_piece())
        continue;
    if (!books.parked.length)
        store_close(&books.parking);
}

static void claim_instances(const request *r, buffer *reply) {
    uint64_t left = r->total > books.next ? r->total - books.next : 0, most = r->range.count;
    uint64_t share = r->total / ((uint64_t)ranks.count * CLAIMS_A_RANK) + 1;
    if (ranks.count > 1 && share < most)
        most = share;
    range granted = {books.next, left < most ? left : most};
    books.next += granted.count;
    buffer_append(reply, &granted, sizeof granted);
}

/* Ranks work side by side, so their counts add up and their times do not. */
static void add_summary(lockstep_summary *sum, const lockstep_summary *more) {
    add_counts(&sum->counts, &more->counts);
    sum->operations += more->operations;
    sum->single_operations += more->single_operations;
    if (more->solve_seconds > sum->solve_seconds)
        sum->solve_seconds = more->solve_seconds;
}

static void handle(const buffer *message, buffer *reply) {
    request r;
    lockstep_summary summary;
    if (message->length < sizeof r || (memcpy(&r, message->data, sizeof r), r.job != fingerprint()))
        refuse("the ranks were given different jobs. All need the same command, files and version; "
               "give --no-mpi to run each by itself");
    switch (r.kind) {
    case CLAIM_INSTANCES: claim_instances(&r, reply); break;
    case PUT_INSTANCES: put_instances(&r, message); break;
    case PUT_SUMMARY:
        memcpy(&summary, message->data + sizeof r, sizeof summary);
        add_summary(&books.others, &summary);
        break;
    default:
        batches_handle(&r, message->data + sizeof r, reply);
        if (r.kind == PUT_ITEMS)
            mark();
    }
}

void run_join(void) {
    books.began = clock_now();
    if (!no_mpi)
        ranks_join();
}

/* Such output is held back until the count is known. */
static bool heading_counts_rows(void) {
    return books.heading && books.heading->format == FORMAT_NPY && !output_is_discarded(books.path);
}

static void open_streams(void) {
    for (int i = 0; i < STREAMS; i++)
        books.streams[i] = &books.own[i];
    if (books.has_checkpoint) {
        char *beside = folder ? NULL : format_text("%s.checkpoint", books.path);
        checkpoint_open(folder ? folder : beside, resume, interval, folder ? NULL : books.path,
                        books.own, &books.resumed);
        release(beside);
    } else if (!heading_counts_rows()) {
        output_open(&books.direct, books.path);
        books.streams[STREAM_OUTPUT] = &books.direct.bytes;
        books.on_terminal = isatty(books.direct.bytes.descriptor);
    }
    books.state = books.resumed;
    books.next = books.resumed.done;
    if (books.resumed.done)
        note("Resuming with %s done.", group_digits(books.resumed.done).text);
    else if (books.resumed.lengths[STREAM_BATCHES])
        note("Resuming the search for start roots.");
    batches_open(books.streams[STREAM_BATCHES]);
    if (books.heading && !books.resumed.lengths[STREAM_OUTPUT]) {
        /* Left pending, so that a job that the library refuses prints nothing. */
        heading_print(books.heading, &books.streams[STREAM_OUTPUT]->pending, 0);
    }
}

bool run_plan(const char *output_path) {
    books.path = output_path;
    books.has_checkpoint = folder || output_is_file(output_path);
    if (resume && !books.has_checkpoint)
        refuse("--resume needs the -o FILE or --checkpoint DIR of the interrupted run");
    return run_is_divided();
}

void run_open(const heading *h) {
    books.heading = h;
    if (ranks.rank == 0)
        open_streams();
    ranks_serve(handle);
}

bool run_is_divided(void) {
    return books.has_checkpoint || ranks.count > 1;
}

static bool claim(void *context, uint64_t *first, uint64_t *count) {
    (void)context;
    range granted = request_range(
        (request){.kind = CLAIM_INSTANCES, .total = books.total, .range.count = *count});
    *first = granted.first;
    *count = granted.count;
    return granted.count > 0;
}

lockstep_share run_share(uint64_t total) {
    books.total = total;
    return (lockstep_share){.claim = ranks.count > 1 || books.resumed.done ? claim : NULL};
}

void run_write(stream to, const void *bytes, size_t length) {
    if (books.on_terminal && to == STREAM_OUTPUT && length)
        show_status(NULL);
    if (ranks.count > 1 && !books.gathered)
        buffer_append(&books.in_hand[to], bytes, length);
    else
        store_append(books.streams[to], bytes, length);
}

void run_write_output(const void *bytes, size_t length) {
    run_write(STREAM_OUTPUT, bytes, length);
}

void run_commit(uint64_t first, uint64_t count, uint64_t rows, const lockstep_counts *counts) {
    if (ranks.count == 1) {
        advance(count, rows, counts);
        return;
    }
    request r = {.kind = PUT_INSTANCES, .range = {first, count}, .rows = rows, .counts = *counts};
    buffer *piece = &books.in_hand[0];
    for (int i = 0; i < STREAMS; i++) {
        r.lengths[i] = books.in_hand[i].length;
        if (i > 0)
            buffer_append(piece, books.in_hand[i].data, r.lengths[i]);
    }
    if (count)
        request_send(r, piece->data, piece->length, NULL);
    for (int i = 0; i < STREAMS; i++)
        books.in_hand[i].length = 0;
}

bool run_gather(run_summary *summary) {
    if (ranks.rank)
        request_send((request){.kind = PUT_SUMMARY}, &summary->work, sizeof summary->work, NULL);
    ranks_leave();
    show_status(NULL);
    books.gathered = true;
    if (ranks.rank)
        return false;
    if (books.state.done != books.total)
        fail("internal error: %s of %s instances were delivered",
             group_digits(books.state.done).text, group_digits(books.total).text);
    add_summary(&summary->work, &books.others);
    add_counts(&summary->work.counts, &books.resumed.counts);
    summary->work.solve_seconds += books.resumed.seconds;
    summary->ranks = ranks.count;
    summary->resumed = books.resumed.done;
    return true;
}

void run_count_more(run_summary *summary, const lockstep_counts *counts) {
    add_counts(&summary->work.counts, counts);
}

const store *run_stream(stream which) {
    return books.streams[which];
}

void run_publish(uint64_t more_rows) {
    store *held = &books.own[STREAM_OUTPUT];
    if (heading_counts_rows()) {
        buffer text = {0};
        heading_print(books.heading, &text, books.state.rows + more_rows);
        store_patch(held, text.data, text.length);
        release(text.data);
    }
    store_flush(held);
    if (!books.direct.bytes.name && !(books.has_checkpoint && checkpoint_publish(books.path))) {
        output_open(&books.direct, books.path);
        store_copy(&books.direct.bytes, held);
    }
    if (books.direct.bytes.name)
        output_close(&books.direct);
    if (books.has_checkpoint)
        checkpoint_remove();
    batches_close();
    for (int i = 0; i < STREAMS; i++)
        store_close(&books.own[i]);
}
