/* A lone process writes straight to the streams. Under MPI each range of instances goes to rank 0
 * as one piece, and pieces that arrive early wait in a scratch file. */
#include "cli/run/run.h"

#include "cli/base/clock.h"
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

typedef struct early_piece {
    uint64_t first, offset, length;
} early_piece;

static struct {
    const char *path;
    const heading *heading, *earlier_heading;
    bool has_checkpoint, gathered, on_terminal;
    double began;
    uint64_t total;
    buffer uncommitted[STREAMS]; /* this rank's piece */
    run_counters tallied;        /* for that piece */

    /* On rank 0. */
    output direct; /* where the output goes if it need not be held back */
    store own[STREAMS], *streams[STREAMS];
    run_state state, resumed;
    uint64_t next; /* the first instance not handed out */
    store early_bytes;
    buffer early_pieces;
    lockstep_summary others;
} this_run;

static void add_counts(lockstep_counts *sum, const lockstep_counts *more) {
    uint64_t a[sizeof *sum / sizeof(uint64_t)], b[LENGTH(a)];
    memcpy(a, sum, sizeof a);
    memcpy(b, more, sizeof b);
    for (size_t i = 0; i < LENGTH(a); i++)
        a[i] += b[i];
    memcpy(sum, a, sizeof a);
}

static void add_counters(run_counters *sum, const run_counters *more) {
    for (int i = 0; i < COUNTER_ROOM; i++)
        sum->of[i] += more->of[i];
}

double run_seconds(void) {
    return this_run.resumed.seconds + clock_now() - this_run.began;
}

static void mark(void) {
    for (int i = 0; i < STREAMS; i++) {
        /* A heading waits for its first row, so that no progress bar comes between them. */
        if (this_run.streams[i] != &this_run.direct.bytes || this_run.state.rows)
            store_flush(this_run.streams[i]);
        this_run.state.lengths[i] = store_length(this_run.streams[i]);
    }
    this_run.state.seconds = run_seconds();
    if (this_run.has_checkpoint)
        checkpoint_mark(&this_run.state);
}

static void advance(const rank_message *piece) {
    this_run.state.done += piece->range.count;
    this_run.state.rows += piece->rows;
    add_counts(&this_run.state.counts, &piece->counts);
    add_counters(&this_run.state.counters, &piece->counters);
    mark();
}

static void take_piece(const char *message) {
    rank_message m;
    memcpy(&m, message, sizeof m);
    message += sizeof m;
    for (int i = 0; i < STREAMS; message += m.lengths[i++])
        store_append(this_run.streams[i], message, m.lengths[i]);
    advance(&m);
}

static bool take_early_piece(void) {
    early_piece *pieces = (early_piece *)this_run.early_pieces.data;
    size_t count = this_run.early_pieces.length / sizeof *pieces;
    for (size_t i = 0; i < count; i++) {
        if (pieces[i].first != this_run.state.done)
            continue;
        char *message = reallocate(NULL, pieces[i].length);
        store_read(&this_run.early_bytes, pieces[i].offset, message, pieces[i].length);
        store_discard(&this_run.early_bytes, pieces[i].offset, pieces[i].length);
        take_piece(message);
        release(message);
        pieces[i] = pieces[count - 1];
        this_run.early_pieces.length -= sizeof *pieces;
        return true;
    }
    return false;
}

static void put_instances(const rank_message *m, const buffer *message) {
    if (m->range.first != this_run.state.done) {
        early_piece piece = {m->range.first, store_length(&this_run.early_bytes), message->length};
        store_append(&this_run.early_bytes, message->data, message->length);
        buffer_append(&this_run.early_pieces, &piece, sizeof piece);
        return;
    }
    take_piece(message->data);
    while (take_early_piece())
        continue;
    if (!this_run.early_pieces.length)
        store_close(&this_run.early_bytes);
}

static void agree_on_count(const rank_message *m, buffer *reply) {
    if (!this_run.state.default_count)
        this_run.state.default_count = m->total;
    buffer_append(reply, &(index_range){0, this_run.state.default_count}, sizeof(index_range));
}

static void claim_instances(const rank_message *m, buffer *reply) {
    uint64_t left = m->total > this_run.next ? m->total - this_run.next : 0, most = m->range.count;
    uint64_t share = m->total / ((uint64_t)ranks.count * CLAIMS_A_RANK) + 1;
    if (ranks.count > 1 && share < most)
        most = share;
    index_range granted = {this_run.next, left < most ? left : most};
    this_run.next += granted.count;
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
    const rank_message m = message_read(message);
    lockstep_summary summary;
    switch (m.kind) {
    case AGREE_ON_COUNT: agree_on_count(&m, reply); break;
    case AGREE_ON_HEADING:
        buffer_append(reply, &(index_range){0, this_run.heading == this_run.earlier_heading},
                      sizeof(index_range));
        break;
    case CLAIM_INSTANCES: claim_instances(&m, reply); break;
    case PUT_INSTANCES: put_instances(&m, message); break;
    case PUT_SUMMARY:
        memcpy(&summary, message->data + sizeof m, sizeof summary);
        add_summary(&this_run.others, &summary);
        break;
    default:
        batches_handle(&m, message->data + sizeof m, reply);
        if (m.kind == PUT_ITEMS)
            mark();
    }
}

void run_begin(const char *output_path) {
    this_run.began = clock_now();
    if (!no_mpi)
        ranks_join();
    this_run.path = output_path;
    this_run.has_checkpoint = folder || output_is_file(output_path);
    if (resume && !this_run.has_checkpoint)
        refuse("--resume needs the -o FILE or --checkpoint DIR of the interrupted run");
    if (run_is_divided())
        fingerprint_enable(resume);
}

void run_keep_whole(const char *what) {
    if (resume || folder || ranks.count > 1)
        refuse(
            "%s takes its instances in order, so it can be neither resumed nor shared among ranks",
            what);
    this_run.has_checkpoint = false;
}

/* Such output is held back until the count is known. */
static bool heading_counts_rows(void) {
    return this_run.heading && this_run.heading->format == FORMAT_NPY &&
           !output_is_discarded(this_run.path);
}

/* The number of rows that follows the columns of a .npy heading may have been corrected. */
static bool begins_with(const store *output, const heading *h) {
    buffer text = {0};
    heading_print(h, &text, 0);
    const char *columns = memmem(text.data, text.length, h->columns.data, h->columns.length);
    const size_t length = (size_t)(columns - text.data) + h->columns.length + 1;
    char *stored = reallocate(NULL, length);
    const bool enough = store_length(output) >= length;
    if (enough)
        store_read(output, 0, stored, length);
    const bool same = enough && memcmp(stored, text.data, length) == 0;
    release(stored);
    release(text.data);
    return same;
}

static void open_streams(void) {
    bool dropped_batches = false;
    for (int i = 0; i < STREAMS; i++)
        this_run.streams[i] = &this_run.own[i];
    if (this_run.has_checkpoint) {
        char *beside = folder ? NULL : format_text("%s.checkpoint", this_run.path);
        dropped_batches =
            checkpoint_open(folder ? folder : beside, resume, interval,
                            folder ? NULL : this_run.path, this_run.own, &this_run.resumed);
        release(beside);
    } else if (!heading_counts_rows()) {
        output_open(&this_run.direct, this_run.path);
        this_run.streams[STREAM_OUTPUT] = &this_run.direct.bytes;
        this_run.on_terminal = isatty(this_run.direct.bytes.descriptor);
    }
    if (this_run.earlier_heading &&
        begins_with(&this_run.own[STREAM_OUTPUT], this_run.earlier_heading))
        this_run.heading = this_run.earlier_heading;
    this_run.state = this_run.resumed;
    this_run.next = this_run.resumed.done;
    if (this_run.resumed.done)
        note("Resuming with %s done.", group_digits(this_run.resumed.done).text);
    else if (this_run.resumed.lengths[STREAM_BATCHES])
        note("Resuming the search.");
    batches_open(this_run.streams[STREAM_BATCHES], dropped_batches);
    if (this_run.heading && !this_run.resumed.lengths[STREAM_OUTPUT]) {
        /* Left pending, so that a job that the library refuses prints nothing. */
        heading_print(this_run.heading, &this_run.streams[STREAM_OUTPUT]->pending, 0);
    }
}

void run_open(const heading *h) {
    this_run.heading = h;
    if (ranks.rank == 0)
        open_streams();
    ranks_serve(handle);
}

void run_allow_heading(const heading *earlier) {
    this_run.earlier_heading = earlier;
}

bool run_has_earlier_heading(void) {
    return message_ask_range((rank_message){.kind = AGREE_ON_HEADING}).count > 0;
}

bool run_is_divided(void) {
    return this_run.has_checkpoint || ranks.count > 1;
}

static bool claim(void *context, uint64_t *first, uint64_t *count) {
    (void)context;
    index_range granted = message_ask_range(
        (rank_message){.kind = CLAIM_INSTANCES, .total = this_run.total, .range.count = *count});
    *first = granted.first;
    *count = granted.count;
    return granted.count > 0;
}

uint64_t run_agree_on_count(uint64_t proposed) {
    return message_ask_range((rank_message){.kind = AGREE_ON_COUNT, .total = proposed}).count;
}

lockstep_share run_share(uint64_t total) {
    this_run.total = total;
    return (lockstep_share){.claim = ranks.count > 1 || this_run.resumed.done ? claim : NULL};
}

void run_write(checkpoint_stream to, const void *bytes, size_t length) {
    if (this_run.on_terminal && to == STREAM_OUTPUT && length)
        show_status(NULL);
    if (ranks.count > 1 && !this_run.gathered)
        buffer_append(&this_run.uncommitted[to], bytes, length);
    else
        store_append(this_run.streams[to], bytes, length);
}

void run_write_output(const void *bytes, size_t length) {
    run_write(STREAM_OUTPUT, bytes, length);
}

void run_tally(run_counter which, uint64_t more) {
    this_run.tallied.of[which] += more;
}

void run_commit(uint64_t first, uint64_t count, uint64_t rows, const lockstep_counts *counts) {
    rank_message m = {.kind = PUT_INSTANCES,
                      .range = {first, count},
                      .rows = rows,
                      .counts = *counts,
                      .counters = this_run.tallied};
    this_run.tallied = (run_counters){0};
    if (ranks.count == 1) {
        advance(&m);
        return;
    }
    buffer *piece = &this_run.uncommitted[0];
    for (int i = 0; i < STREAMS; i++) {
        m.lengths[i] = this_run.uncommitted[i].length;
        if (i > 0)
            buffer_append(piece, this_run.uncommitted[i].data, m.lengths[i]);
    }
    if (count)
        message_send(m, piece->data, piece->length, NULL);
    for (int i = 0; i < STREAMS; i++)
        this_run.uncommitted[i].length = 0;
}

bool run_gather(run_summary *summary) {
    if (ranks.rank)
        message_send((rank_message){.kind = PUT_SUMMARY}, &summary->work, sizeof summary->work,
                     NULL);
    ranks_leave();
    show_status(NULL);
    this_run.gathered = true;
    if (ranks.rank)
        return false;
    if (this_run.state.done != this_run.total)
        fail("internal error: %s of %s instances were delivered",
             group_digits(this_run.state.done).text, group_digits(this_run.total).text);
    add_summary(&summary->work, &this_run.others);
    add_counts(&summary->work.counts, &this_run.resumed.counts);
    summary->work.solve_seconds += this_run.resumed.seconds;
    summary->counters = this_run.state.counters;
    summary->ranks = ranks.count;
    summary->resumed = this_run.resumed.done;
    return true;
}

void run_count_more(run_summary *summary, const lockstep_counts *counts) {
    add_counts(&summary->work.counts, counts);
    add_counters(&summary->counters, &this_run.tallied);
    this_run.tallied = (run_counters){0};
}

const store *run_stream(checkpoint_stream which) {
    return this_run.streams[which];
}

void run_publish(uint64_t more_rows) {
    store *held = &this_run.own[STREAM_OUTPUT];
    if (heading_counts_rows()) {
        buffer text = {0};
        heading_print(this_run.heading, &text, this_run.state.rows + more_rows);
        store_patch(held, text.data, text.length);
        release(text.data);
    }
    store_flush(held);
    if (!this_run.direct.bytes.name &&
        !(this_run.has_checkpoint && checkpoint_publish(this_run.path))) {
        output_open(&this_run.direct, this_run.path);
        store_copy(&this_run.direct.bytes, held);
    }
    if (this_run.direct.bytes.name)
        output_close(&this_run.direct);
    if (this_run.has_checkpoint)
        checkpoint_remove();
    batches_close();
    for (int i = 0; i < STREAMS; i++)
        store_close(&this_run.own[i]);
}
