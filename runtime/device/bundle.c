/* The bundle's format. Integers are little-endian.
 *
 *     file     magic[16], version[4], sections, then the SHA-256 of all that went before
 *     section  tag[4], length[4], bytes[length]
 *     "POLY"   the system as .poly text, with its start block
 *     "CUBN"   architecture[4], toolkit[4], SHA-256 of the kernel's source, then the cubin
 *
 * A reader skips tags that it does not know. The version changes only when that would be wrong. */
#include "runtime/device/bundle.h"

#include <string.h>

enum { VERSION = 1, MAGIC_BYTES = 16, CUBIN_HEAD = 8 + DIGEST_BYTES };

/* As in PNG, the high byte and the line ends reveal a file that was transferred as text. */
static const char MAGIC[MAGIC_BYTES + 1] = "\x89lockstep\r\n\x1a\nbun";

static uint32_t word_at(const char *place) {
    uint32_t word = 0;
    for (int i = 3; i >= 0; i--)
        word = word << 8 | (unsigned char)place[i];
    return word;
}

static void append_word(text *t, size_t word) {
    for (int i = 0; i < 4; i++)
        text_append(t, &(char){(char)(word >> 8 * i)}, 1);
}

bool bundle_recognised(bytes file) {
    const size_t prefix = strlen("\x89lockstep");
    return file.length >= prefix && memcmp(file.data, MAGIC, prefix) == 0;
}

/* Aligned for the driver, and with a zero byte after the end. */
static bytes own_copy(arena *a, const char *data, size_t length) {
    return (bytes){memcpy(NEW(a, char, length + 1), data, length), length};
}

static bool read_section(arena *a, bundle *b, const char *tag, bytes body) {
    if (memcmp(tag, "POLY", 4) == 0) {
        if (b->system.data)
            return false;
        b->system = own_copy(a, body.data, body.length);
    } else if (memcmp(tag, "CUBN", 4) == 0) {
        if (body.length <= CUBIN_HEAD)
            return false;
        cubin *c = APPEND(a, b->cubins, b->cubin_count);
        c->architecture = word_at(body.data);
        c->toolkit = word_at(body.data + 4);
        memcpy(c->source, body.data + 8, DIGEST_BYTES);
        c->code = own_copy(a, body.data + CUBIN_HEAD, body.length - CUBIN_HEAD);
    }
    return true;
}

static bool read_sections(arena *a, bundle *b, const char *next, const char *end) {
    while (end - next >= 8) {
        const bytes body = {next + 8, word_at(next + 4)};
        if (body.length > (size_t)(end - body.data) || !read_section(a, b, next, body))
            return false;
        next = body.data + body.length;
    }
    return next == end && b->system.data;
}

bundle *bundle_read(arena *a, bytes file, const char *path) {
    bool sound =
        file.length >= MAGIC_BYTES + 4 + DIGEST_BYTES && memcmp(file.data, MAGIC, MAGIC_BYTES) == 0;
    if (sound && word_at(file.data + MAGIC_BYTES) != VERSION)
        arena_fail(a, LOCKSTEP_BAD_INPUT,
                   "%s is a bundle of version %u, and Lockstep %s reads version %d; upgrade "
                   "Lockstep, or compile the system again",
                   path, word_at(file.data + MAGIC_BYTES), LOCKSTEP_VERSION, VERSION);
    bundle *b = NEW(a, bundle, 1);
    if (sound) {
        const char *end = file.data + file.length - DIGEST_BYTES;
        uint8_t digest[DIGEST_BYTES];
        digest_of(digest, file.data, (size_t)(end - file.data));
        sound = memcmp(digest, end, DIGEST_BYTES) == 0 &&
                read_sections(a, b, file.data + MAGIC_BYTES + 4, end);
    }
    if (!sound)
        arena_fail(a, LOCKSTEP_BAD_INPUT,
                   "the bundle %s is damaged or cut short; copy it again, or compile the system "
                   "again",
                   path);
    return b;
}

bytes bundle_write(arena *a, const bundle *b) {
    text t = {.arena = a};
    text_append(&t, MAGIC, MAGIC_BYTES);
    append_word(&t, VERSION);
    text_append(&t, "POLY", 4);
    append_word(&t, b->system.length);
    text_append(&t, b->system.data, b->system.length);
    for (int k = 0; k < b->cubin_count; k++) {
        const cubin *c = &b->cubins[k];
        text_append(&t, "CUBN", 4);
        append_word(&t, CUBIN_HEAD + c->code.length);
        append_word(&t, c->architecture);
        append_word(&t, c->toolkit);
        text_append(&t, (const char *)c->source, DIGEST_BYTES);
        text_append(&t, c->code.data, c->code.length);
    }
    uint8_t digest[DIGEST_BYTES];
    digest_of(digest, t.data, t.length);
    text_append(&t, (const char *)digest, DIGEST_BYTES);
    return (bytes){t.data, t.length};
}

/* A cubin for sm_XY also runs on sm_XZ where Z is above Y. */
bytes bundle_find(const bundle *b, const char *source, int architecture, int driver_version) {
    if (!b)
        return (bytes){0};
    uint8_t digest[DIGEST_BYTES];
    digest_of(digest, source, strlen(source));
    const cubin *best = NULL;
    for (int k = 0; k < b->cubin_count; k++) {
        const cubin *c = &b->cubins[k];
        const bool runs = c->architecture / 10 == (uint32_t)architecture / 10 &&
                          c->architecture <= (uint32_t)architecture &&
                          c->toolkit <= (uint32_t)driver_version / 1000;
        if (runs && memcmp(c->source, digest, DIGEST_BYTES) == 0 &&
            (!best || c->architecture > best->architecture))
            best = c;
    }
    return best ? best->code : (bytes){0};
}
