#include "cli/input/stream.h"

#include "cli/base/memory.h"
#include "cli/run/fingerprint.h"

#include <errno.h>
#include <stdio.h>

/* The fingerprint takes a block at a time, so stored checkpoints depend on this size. */
enum { BLOCK = 256 << 10 };

typedef struct input_stream {
    const char *name;
    FILE *file;
    bool ended;
    size_t taken, length;
    char block[BLOCK];
} input_stream;

static void read_block(input_stream *s) {
    s->taken = 0;
    s->length = fread(s->block, 1, BLOCK, s->file);
    if (ferror(s->file))
        (errno == EISDIR ? refuse : fail)("cannot read %s: %s", s->name, strerror(errno));
    fingerprint_input(s->block, s->length);
    s->ended = s->length < BLOCK;
}

static bool read_bytes(void *context, void *bytes, size_t *length) {
    input_stream *s = context;
    if (s->taken == s->length && !s->ended)
        read_block(s);
    if (*length > s->length - s->taken)
        *length = s->length - s->taken;
    memcpy(bytes, s->block + s->taken, *length);
    s->taken += *length;
    return true;
}

lockstep_input input_open(const char *path) {
    const bool standard = strcmp(path, "-") == 0;
    FILE *file = standard ? stdin : fopen(path, "rbe");
    if (!file)
        (errno == ENOMEM ? fail : refuse)("cannot open %s: %s", path, strerror(errno));
    input_stream *s = allocate(1, sizeof *s);
    s->name = standard ? "<stdin>" : path;
    s->file = file;
    return (lockstep_input){
        .path = s->name, .context = s, .read = read_bytes, .listener.note = pass_on_note};
}

void input_close(const lockstep_input *input) {
    input_stream *s = input->context;
    fingerprint_end_input();
    if (s->file != stdin)
        fclose(s->file);
    release(s);
}
