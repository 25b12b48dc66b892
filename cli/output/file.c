/* Writing beside the target and renaming over it. */
#include "cli/output/file.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MOST_OPEN = 16, MOST_LINKS = 40, MOST_NAME_KEPT = 200 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static const char *unfinished[MOST_OPEN];

static void remove_unfinished(int status) {
    (void)status;
    pthread_mutex_lock(&lock); /* kept, so that no other file is begun */
    for (int i = 0; i < MOST_OPEN; i++)
        if (unfinished[i])
            unlink(unfinished[i]);
}

static void replace_unfinished(const char *old, const char *new) {
    pthread_mutex_lock(&lock);
    for (int i = 0; i < MOST_OPEN; i++)
        if (unfinished[i] == old) {
            unfinished[i] = new;
            break;
        }
    pthread_mutex_unlock(&lock);
}

bool has_suffix(const char *path, const char *suffix) {
    return path && strlen(path) >= strlen(suffix) &&
           strcasecmp(path + strlen(path) - strlen(suffix), suffix) == 0;
}

static bool is_standard(const char *path) {
    return !path || strcmp(path, "-") == 0 || strcmp(path, "/dev/stdout") == 0;
}

bool output_is_file(const char *path) {
    /* These stand for an open descriptor, even where that leads to a regular file. */
    if (is_standard(path) || strcmp(path, "/dev/stderr") == 0 ||
        strncmp(path, "/dev/fd/", 8) == 0 || strncmp(path, "/proc/", 6) == 0)
        return false;
    struct stat about;
    return stat(path, &about) != 0 || S_ISREG(about.st_mode);
}

bool output_is_discarded(const char *path) {
    struct stat about, null;
    return (is_standard(path) ? fstat(STDOUT_FILENO, &about) : stat(path, &about)) == 0 &&
           S_ISCHR(about.st_mode) && stat("/dev/null", &null) == 0 && about.st_rdev == null.st_rdev;
}

static char *folder_of(const char *path) {
    char *copy = format_text("%s", path), *folder = format_text("%s", dirname(copy));
    release(copy);
    return folder;
}

/* What is replaced is the file that a link leads to, even if it does not exist yet. */
static char *follow_links(const char *path) {
    char *target = format_text("%s", path), link[PATH_MAX];
    ssize_t length;
    for (int i = 0; i < MOST_LINKS && (length = readlink(target, link, sizeof link)) > 0; i++) {
        char *folder = folder_of(target);
        release(target);
        target = link[0] == '/' ? format_text("%.*s", (int)length, link)
                                : format_text("%s/%.*s", folder, (int)length, link);
        release(folder);
    }
    return target;
}

void output_check(const char *path) {
    struct stat about;
    if (is_standard(path))
        return;
    bool exists = stat(path, &about) == 0;
    if (exists ? S_ISDIR(about.st_mode) : has_suffix(path, "/"))
        refuse("cannot write %s: it is a folder", path);
    if (exists ? access(path, W_OK) != 0 : errno != ENOENT)
        refuse("cannot write %s: %s", path, strerror(errno));
    if (!output_is_file(path))
        return;
    char *target = follow_links(path), *folder = folder_of(target);
    if (access(folder, W_OK) != 0)
        refuse("cannot write %s: the folder %s: %s", path, folder, strerror(errno));
    release(folder);
    release(target);
}

static bool same_entry(const char *a, const char *b) {
    struct stat first, second;
    return stat(a, &first) == 0 && stat(b, &second) == 0 && first.st_dev == second.st_dev &&
           first.st_ino == second.st_ino;
}

bool output_would_replace(const char *path, const char *input) {
    return output_is_file(path) && same_entry(path, input);
}

static const char *last_part(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

bool output_is_shared(const char *path, const char *other_output) {
    if (!output_is_file(path) || !output_is_file(other_output))
        return false;
    char *folder = folder_of(path), *other_folder = folder_of(other_output);
    bool shared =
        same_entry(path, other_output) ||
        (same_entry(folder, other_folder) && strcmp(last_part(path), last_part(other_output)) == 0);
    release(folder);
    release(other_folder);
    return shared;
}

/* An unfinished file is called .NAME.lockstep-PID-N. This is the part before PID. */
static char *unfinished_prefix(const char *target) {
    return format_text(".%.*s.lockstep-", MOST_NAME_KEPT, last_part(target));
}

/* Removes what runs that were killed outright have left of this output. */
static void remove_leftovers(const char *target) {
    char *folder = folder_of(target), *prefix = unfinished_prefix(target), *rest;
    DIR *listing = opendir(folder);
    for (const struct dirent *entry; listing && (entry = readdir(listing));) {
        if (strncmp(entry->d_name, prefix, strlen(prefix)) != 0)
            continue;
        const long process = strtol(entry->d_name + strlen(prefix), &rest, 10);
        if (process > 0 && *rest == '-' && kill((pid_t)process, 0) != 0 && errno == ESRCH)
            unlinkat(dirfd(listing), entry->d_name, 0);
    }
    if (listing)
        closedir(listing);
    release(prefix);
    release(folder);
}

static int open_beside(output *out, const char *path) {
    static unsigned serial;
    if (serial == 0)
        on_abandon(remove_unfinished);
    char *target = follow_links(path), *folder = folder_of(target);
    char *prefix = unfinished_prefix(target);
    int descriptor;
    do {
        release(out->temporary);
        out->temporary = format_text("%s/%s%d-%u", folder, prefix, (int)getpid(), serial++);
        descriptor = open(out->temporary, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    } while (descriptor < 0 && errno == EEXIST);
    if (descriptor < 0)
        fail("cannot write %s: %s", path, strerror(errno));
    replace_unfinished(NULL, out->temporary);
    release(prefix);
    release(folder);
    release(target);
    return descriptor;
}

void output_open(output *out, const char *path) {
    *out = (output){.bytes.name = is_standard(path) ? "standard output" : path};
    if (is_standard(path))
        out->bytes.descriptor = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0);
    else if (output_is_file(path))
        out->bytes.descriptor = open_beside(out, path);
    else
        out->bytes.descriptor = open(path, O_WRONLY | O_APPEND | O_CLOEXEC);
    if (out->bytes.descriptor < 0)
        fail("cannot write %s: %s", out->bytes.name, strerror(errno));
}

bool output_adopt(const char *path, const char *finished) {
    if (!output_is_file(path))
        return false;
    char *target = follow_links(path);
    struct stat earlier;
    if (stat(target, &earlier) == 0)
        chmod(finished, earlier.st_mode & 0777);
    remove_leftovers(target); /* first, since nothing may fail once the output is in place */
    bool moved = rename(finished, target) == 0;
    if (!moved && errno != EXDEV)
        fail("cannot write %s: %s", path, strerror(errno));
    release(target);
    return moved;
}

void output_close(output *out) {
    const char *name = out->bytes.name;
    store_flush(&out->bytes);
    /* A network file system may report a full disk only now. */
    if (close(out->bytes.descriptor) != 0 ||
        (out->temporary && !output_adopt(name, out->temporary)))
        fail("cannot write %s: %s", name, strerror(errno));
    replace_unfinished(out->temporary, NULL);
    release(out->temporary);
    release(out->bytes.pending.data);
    *out = (output){0};
}

void output_whole(const char *path, const void *bytes, size_t length) {
    output out;
    output_open(&out, path);
    store_append(&out.bytes, bytes, length);
    output_close(&out);
}
