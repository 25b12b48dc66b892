/* Saving a run's state so that it survives kill -9 or a power cut: the streams reach the disk
 * first, and then the state file is replaced in one step. */
#include "cli/run/checkpoint.h"

#include "cli/base/clock.h"
#include "cli/base/hash.h"
#include "cli/output/file.h"

#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#define STATE_FILE "lockstep.state"
#define NEXT_STATE_FILE "lockstep.next"
#define MAGIC "lockstep resume\n"
enum { VERSION = 2 };

static const char *const stream_files[STREAMS] = {"lockstep.output", "lockstep.incomplete",
                                                  "lockstep.candidates", "lockstep.batches"};

typedef struct state_file {
    char magic[16];
    uint64_t version, job;
    run_state state;
    uint64_t checksum;
} state_file;

static struct {
    char *path; /* NULL unless a checkpoint is open */
    int folder, descriptors[STREAMS];
    bool made_folder, saved;
    double interval, saved_at;
    run_state marked;
} current;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static uint64_t checksum(const state_file *file) {
    return hash_bytes(0, file, offsetof(state_file, checksum));
}

const char *checkpoint_decode(const void *bytes, size_t length, run_state *state) {
    state_file file = {0};
    memcpy(&file, bytes, length < sizeof file ? length : sizeof file);
    if (length < offsetof(state_file, job) || memcmp(file.magic, MAGIC, sizeof file.magic) != 0)
        return "is damaged";
    if (file.version != VERSION)
        return "was written by another version of Lockstep";
    if (length != sizeof file || file.checksum != checksum(&file))
        return "is damaged";
    if (file.job != fingerprint())
        return "belongs to another job: the system, the input, an option or Lockstep's version "
               "differs";
    *state = file.state;
    return NULL;
}

static bool save(void) {
    state_file file = {.version = VERSION, .job = fingerprint(), .state = current.marked};
    memcpy(file.magic, MAGIC, sizeof file.magic);
    file.checksum = checksum(&file);
    for (int i = 0; i < STREAMS; i++)
        if (file.state.lengths[i] && fdatasync(current.descriptors[i]) != 0 && errno != EINVAL)
            return false;
    int next =
        openat(current.folder, NEXT_STATE_FILE, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
    if (next < 0)
        return false;
    errno = ENOSPC; /* what a short write means */
    bool written =
        write(next, &file, sizeof file) == sizeof file && (fdatasync(next) == 0 || errno == EINVAL);
    if (close(next) != 0 || !written ||
        renameat(current.folder, NEXT_STATE_FILE, current.folder, STATE_FILE) != 0)
        return false;
    current.saved = true;
    current.saved_at = clock_now();
    return true;
}

void checkpoint_mark(const run_state *state) {
    pthread_mutex_lock(&lock);
    current.marked = *state;
    bool failed = clock_now() - current.saved_at >= current.interval && !save();
    int cause = errno;
    pthread_mutex_unlock(&lock);
    if (failed)
        fail("cannot write the checkpoint %s: %s", current.path, strerror(cause));
}

static void remove_files(void) {
    unlinkat(current.folder, STATE_FILE, 0);
    unlinkat(current.folder, NEXT_STATE_FILE, 0);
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

static bool read_state(const char *path, run_state *state) {
    int descriptor = openat(current.folder, STATE_FILE, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0 && errno == ENOENT)
        return false;
    char bytes[sizeof(state_file) + 1];
    ssize_t length = descriptor < 0 ? -1 : read(descriptor, bytes, sizeof bytes);
    if (length < 0)
        fail("cannot read the checkpoint %s: %s", path, strerror(errno));
    close(descriptor);
    const char *fault = checkpoint_decode(bytes, length, state);
    for (int i = 0; i < STREAMS && !fault; i++) {
        struct stat about;
        if (state->lengths[i] && (fstatat(current.folder, stream_files[i], &about, 0) != 0 ||
                                  (uint64_t)about.st_size < state->lengths[i]))
            fault = "is damaged";
    }
    if (fault)
        refuse("the checkpoint %s %s. Leave out --resume to start again", path, fault);
    return true;
}

static void open_folder(const char *path) {
    /* An empty folder of the user's stays, unless it is plainly there for this. */
    current.made_folder = mkdir(path, 0777) == 0;
    if (current.made_folder || errno == EEXIST)
        current.folder = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    else
        current.folder = -1;
    if (current.folder < 0)
        fail("cannot make the folder %s for unfinished output: %s", path, strerror(errno));
    current.made_folder |= has_suffix(path, ".checkpoint") ||
                           faccessat(current.folder, stream_files[STREAM_OUTPUT], F_OK, 0) == 0;
    /* Some cluster file systems have no locks, and must do without. */
    if (flock(current.folder, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)
        fail("another run is using %s. Wait for it, or choose another output", path);
}

void checkpoint_open(const char *folder, bool resume, double interval, const char *name,
                     store streams[STREAMS], run_state *state) {
    char *path = format_text("%s", folder);
    on_abandon(keep_or_remove);
    open_folder(path);
    if (resume && !(current.saved = read_state(path, state)))
        note("There is no checkpoint in %s, so the run starts from the beginning.", path);
    if (!resume && unlinkat(current.folder, STATE_FILE, 0) == 0)
        warning("starting again over the checkpoint in %s, since --resume was not given", path);

    pthread_mutex_lock(&lock);
    current.interval = interval;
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

void record_append(buffer *to, const void *bytes, size_t length) {
    uint64_t frame[2] = {length, hash_bytes(0, bytes, length)};
    buffer_append(to, frame, sizeof frame);
    buffer_append(to, bytes, length);
}

bool record_read(const store *from, uint64_t *offset, buffer *record) {
    uint64_t frame[2], left = store_length(from) - *offset;
    if (!left)
        return false;
    if (left >= sizeof frame) {
        store_read(from, *offset, frame, sizeof frame);
        if (frame[0] <= left - sizeof frame) {
            record->length = 0;
            store_read(from, *offset + sizeof frame, buffer_reserve(record, frame[0]), frame[0]);
            record->length = frame[0];
            *offset += sizeof frame + frame[0];
            if (hash_bytes(0, record->data, record->length) == frame[1])
                return true;
        }
    }
    refuse("the checkpoint %s is damaged. Leave out --resume to start again",
           from->name ? from->name : "in memory");
}
