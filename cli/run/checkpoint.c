/* Saving a run's state so that it survives kill -9 or a power cut: the streams reach the disk
 * first, and then the state file is replaced in one step. */
#include "cli/run/checkpoint.h"

#include "cli/base/clock.h"
#include "cli/output/file.h"
#include "cli/run/launcher.h"
#include "cli/run/record.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#define STATE_FILE "lockstep.state"
#define NEXT_STATE_FILE "lockstep.next"
/* Format 2's candidates are copied under another name, so that a run which is killed meanwhile
 * leaves its checkpoint as it was. */
#define FORMAT_2_CANDIDATES "lockstep.candidates"

static const char *const stream_files[STREAMS] = {"lockstep.output", "lockstep.incomplete",
                                                  "lockstep.shortlist", "lockstep.batches"};

static struct {
    char *path; /* NULL unless a checkpoint is open */
    int folder, descriptors[STREAMS];
    bool made_folder, saved;
    double interval, saved_at;
    run_state marked;
} current;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static bool save(void) {
    char file[STATE_BYTES];
    state_encode(file, &current.marked);
    for (int i = 0; i < STREAMS; i++)
        if (current.marked.lengths[i] && fdatasync(current.descriptors[i]) != 0 && errno != EINVAL)
            return false;
    int next =
        openat(current.folder, NEXT_STATE_FILE, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
    if (next < 0)
        return false;
    errno = ENOSPC; /* what a short write means */
    bool written =
        write(next, file, sizeof file) == sizeof file && (fdatasync(next) == 0 || errno == EINVAL);
    if (close(next) != 0 || !written ||
        renameat(current.folder, NEXT_STATE_FILE, current.folder, STATE_FILE) != 0)
        return false;
    current.saved = true;
    current.saved_at = clock_now();
    return true;
}

static void mark(const run_state *state, bool must_save) {
    pthread_mutex_lock(&lock);
    current.marked = *state;
    bool failed = (must_save || clock_now() - current.saved_at >= current.interval) && !save();
    int cause = errno;
    pthread_mutex_unlock(&lock);
    if (failed)
        fail("cannot write the checkpoint %s: %s", current.path, strerror(cause));
}

void checkpoint_mark(const run_state *state) {
    mark(state, false);
}

static void remove_files(void) {
    unlinkat(current.folder, STATE_FILE, 0);
    unlinkat(current.folder, NEXT_STATE_FILE, 0);
    unlinkat(current.folder, FORMAT_2_CANDIDATES, 0);
    for (int i = 0; i < STREAMS; i++)
        unlinkat(current.folder, stream_files[i], 0);
    if (current.made_folder)
        rmdir(current.path);
}

/* A run that fails before its first save has lost little, and leaves nothing behind. */
static void keep_or_remove(int status) {
    pthread_mutex_lock(&lock); /* kept, so that the state moves no further */
    if (!current.path)
        return;
    bool has_work = current.marked.done || current.marked.lengths[STREAM_BATCHES];
    if (has_work && (status > 128 || current.saved))
        save();
    if (current.saved)
        note("The work so far is in %s. Add --resume to the same command to go on.", current.path);
    else
        remove_files();
}

static bool read_state(const char *path, run_state *state, state_author *author) {
    int descriptor = openat(current.folder, STATE_FILE, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0 && errno == ENOENT)
        return false;
    char bytes[STATE_BYTES + 1];
    ssize_t length = descriptor < 0 ? -1 : read(descriptor, bytes, sizeof bytes);
    if (length < 0)
        fail("cannot read the checkpoint %s: %s", path, strerror(errno));
    close(descriptor);
    const char *fault = state_decode(bytes, length, state, author);
    for (int i = 0; i < STREAMS && !fault; i++) {
        const bool is_renamed = i == STREAM_CANDIDATES && *author == AUTHOR_FORMAT_2;
        const bool is_needed = i != STREAM_BATCHES || *author == AUTHOR_THIS_RELEASE;
        struct stat about;
        if (is_needed && state->lengths[i] &&
            (fstatat(current.folder, is_renamed ? FORMAT_2_CANDIDATES : stream_files[i], &about,
                     0) != 0 ||
             (uint64_t)about.st_size < state->lengths[i]))
            fault = "is damaged";
    }
    if (fault)
        refuse("the checkpoint %s %s. Leave out --resume to start again", path, fault);
    return true;
}

/* The copy is as long as the original, since their records differ only in their checksums. */
static void copy_format_2_candidates(const char *path, uint64_t length) {
    store from = {.name = path, .written = length}, to = {.name = path};
    from.descriptor = openat(current.folder, FORMAT_2_CANDIDATES, O_RDONLY | O_CLOEXEC);
    if (from.descriptor < 0)
        fail("cannot read the checkpoint %s: %s", path, strerror(errno));
    to.descriptor = openat(current.folder, stream_files[STREAM_CANDIDATES],
                           O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
    if (to.descriptor < 0)
        fail("cannot write in %s: %s", path, strerror(errno));
    record_copy_format_2(&to, &from);
    store_close(&from);
    store_close(&to);
}

/* Returns false if another run removed the folder before this one held it. */
static bool hold_folder(const char *path) {
    /* An empty folder of the user's stays, unless it is plainly there for this. */
    current.made_folder = mkdir(path, 0777) == 0;
    const bool exists = current.made_folder || errno == EEXIST;
    current.folder = exists ? open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC) : -1;
    struct stat about;
    const int cause = errno;
    if (exists && current.folder < 0 && lstat(path, &about) != 0 && errno == ENOENT)
        return false;
    if (current.folder < 0)
        fail("cannot make the folder %s for unfinished output: %s", path, strerror(cause));
    /* Ranks that each run the same command take turns. Some cluster file systems have no locks, and
     * must do without. */
    if (flock(current.folder, LOCK_EX | (launcher_repeats_command() ? 0 : LOCK_NB)) != 0 &&
        errno == EWOULDBLOCK)
        fail("another run is using %s. Wait for it, or choose another output", path);
    struct stat held;
    if (fstat(current.folder, &held) != 0 ||
        (stat(path, &about) == 0 && about.st_ino == held.st_ino))
        return true;
    close(current.folder);
    return false;
}

static void open_folder(const char *path) {
    while (!hold_folder(path))
        continue;
    current.made_folder |= has_suffix(path, ".checkpoint") ||
                           faccessat(current.folder, stream_files[STREAM_OUTPUT], F_OK, 0) == 0;
}

/* Cuts each stream back to the length that the state vouches for. */
static void open_streams(char *path, const char *name, store streams[STREAMS],
                         const run_state *state) {
    pthread_mutex_lock(&lock);
    current.saved_at = clock_now();
    current.marked = *state;
    current.path = path;
    int cause = 0;
    for (int i = 0; i < STREAMS; i++) {
        off_t length = (off_t)state->lengths[i];
        int descriptor =
            openat(current.folder, stream_files[i], O_RDWR | O_CREAT | O_CLOEXEC, 0666);
        /* Needless truncation would make ext4 write the whole file out when it is closed. */
        if (descriptor < 0 ||
            (lseek(descriptor, 0, SEEK_END) != length && ftruncate(descriptor, length) != 0) ||
            lseek(descriptor, length, SEEK_SET) < 0)
            cause = errno;
        current.descriptors[i] = descriptor;
        streams[i] = (store){.name = i == STREAM_OUTPUT && name ? name : path,
                             .descriptor = descriptor,
                             .written = length};
    }
    pthread_mutex_unlock(&lock);
    if (cause)
        fail("cannot write in %s: %s", path, strerror(cause));
}

bool checkpoint_open(const char *folder, bool resume, double interval, const char *name,
                     store streams[STREAMS], run_state *state) {
    char *path = format_text("%s", folder);
    on_abandon(keep_or_remove);
    open_folder(path);
    state_author author = AUTHOR_THIS_RELEASE;
    if (resume && !(current.saved = read_state(path, state, &author)))
        note("There is no checkpoint in %s, so the run starts from the beginning.", path);
    if (!resume && unlinkat(current.folder, STATE_FILE, 0) == 0)
        warning("starting again over the checkpoint in %s, since --resume was not given", path);
    if (author == AUTHOR_FORMAT_2 && state->counts.instances)
        warning("the instances that release 0.1.0 finished keep its results, which could lack a "
                "root without saying so; leave out --resume to solve them again");
    if (author == AUTHOR_FORMAT_2 && state->lengths[STREAM_CANDIDATES])
        copy_format_2_candidates(path, state->lengths[STREAM_CANDIDATES]);
    const bool drops_batches = author != AUTHOR_THIS_RELEASE && state->lengths[STREAM_BATCHES];
    if (drops_batches)
        state->lengths[STREAM_BATCHES] = 0;

    current.interval = interval;
    open_streams(path, name, streams, state);
    if (author != AUTHOR_THIS_RELEASE)
        mark(state, true); /* the folder has changed under the other release's state file */
    unlinkat(current.folder, FORMAT_2_CANDIDATES, 0);
    return drops_batches;
}

bool checkpoint_publish(const char *path) {
    /* Closing a copy makes a network file system report any write that it put off. */
    if (close(dup(current.descriptors[STREAM_OUTPUT])) != 0)
        fail("cannot write in %s: %s", current.path, strerror(errno));
    char *finished = format_text("%s/%s", current.path, stream_files[STREAM_OUTPUT]);
    bool moved = output_adopt(path, finished);
    release(finished);
    return moved;
}

void checkpoint_remove(void) {
    pthread_mutex_lock(&lock);
    remove_files();
    close(current.folder);
    release(current.path);
    current.path = NULL;
    pthread_mutex_unlock(&lock);
}
