/* The fingerprint is the hash of a list of fields. A field is a label with its terminating zero,
 * the length of its content as a word, and the content. Every call is also passed on to format2.c,
 * which works out what 0.1.0 would have made of the same job. */
#include "cli/run/fingerprint.h"

#include "cli/run/format2.h"
#include "cli/run/packing.h"

#include <errno.h>
#include <nettle/sha2.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

static struct sha256_ctx job_hash, input_hash;
static bool begun, enabled, may_meet_format2;

static void add_field(const char *label, const void *content, size_t length) {
    if (!begun)
        sha256_init(&job_hash);
    begun = true;
    char size[WORD];
    pack_whole(&(char *){size}, length, WORD);
    sha256_update(&job_hash, strlen(label) + 1, (const uint8_t *)label);
    sha256_update(&job_hash, sizeof size, (const uint8_t *)size);
    sha256_update(&job_hash, length, content);
}

static void add_text(const char *label, const char *text) {
    add_field(label, text, strlen(text));
}

static void add_real(const char *label, double value) {
    char bytes[WORD];
    pack_reals(&(char *){bytes}, &value, 1);
    add_field(label, bytes, sizeof bytes);
}

/* Adds the digest of what `input_hash` has taken in, and clears it. */
static void add_digest(const char *label) {
    uint8_t digest[SHA256_DIGEST_SIZE];
    sha256_digest(&input_hash, sizeof digest, digest);
    add_field(label, digest, sizeof digest);
}

void fingerprint_typed(const char *name, const char *value, bool in_order) {
    format2_add_option(name, value);
    if (in_order)
        add_text(name, value);
}

static int compare_texts(const void *a, const void *b) {
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

void fingerprint_command(const char *name, const char **settings, size_t count) {
    format2_add_command(name);
    add_text("command", name);
    if (count)
        qsort(settings, count, sizeof *settings, compare_texts);
    for (size_t i = 0; i < count; i++)
        add_text("option", settings[i]);
}

void fingerprint_enable(bool resuming) {
    sha256_init(&input_hash);
    enabled = true;
    may_meet_format2 = resuming;
}

void fingerprint_input(const void *bytes, size_t length) {
    if (enabled)
        sha256_update(&input_hash, length, bytes);
    if (may_meet_format2)
        format2_add_input(bytes, length);
}

void fingerprint_end_input(void) {
    if (enabled)
        add_digest("input");
    if (may_meet_format2)
        format2_end_input();
}

void fingerprint_number(const char *name, double value) {
    add_real(name, value);
}

static void add_system_file(const char *path) {
    FILE *file = fopen(path, "rbe");
    uint8_t block[BUFSIZ];
    while (file && !feof(file) && !ferror(file))
        sha256_update(&input_hash, fread(block, 1, sizeof block, file), block);
    if (!file || ferror(file))
        fail("cannot read %s: %s", path, strerror(errno));
    fclose(file);
    add_digest("system file");
}

/* Start roots may come from several files, and only the printed system shows them all. Its values
 * read `NAME = RE + IM*I`, and their numbers count, not their spelling. */
static void add_start_roots(const char *poly) {
    const char *block = NULL;
    for (const char *at = poly; (at = strstr(at, "\nstart {\n")); at++)
        block = at;
    for (char *at = block ? strchr(block, '=') : NULL; at; at = strchr(at, '=')) {
        add_real("start", strtod(at + 1, &at));
        at += strcspn(at, "+-");
        const double sign = *at == '-' ? -1 : 1;
        add_real("start", *at ? sign * strtod(at + 1, &at) : 0);
    }
}

void fingerprint_system(const lockstep_system *system, const char *path, bool has_start_file) {
    struct stat about;
    const bool shipped = stat(path, &about) != 0 || S_ISDIR(about.st_mode);
    /* Start roots in the binary form are too many to print, and 0.1.0 had no such form. */
    const uint8_t *checksum = lockstep_system_start_checksum(system);
    char *poly = NULL;
    lockstep_error error;
    const bool piped = !shipped && !S_ISREG(about.st_mode);
    if (!checksum || piped)
        require(lockstep_system_to_poly(system, &poly, &error), &error);
    const char *printed = poly ? poly : "";
    if (may_meet_format2 && !checksum)
        format2_add_system(system, printed);

    if (shipped)
        add_field("problem", path, strcspn(path, "."));
    else if (!piped)
        add_system_file(path);
    else /* a pipe cannot be read again, and a .poly file is printed in its own words */
        add_text("system text", printed);
    if (checksum)
        add_field("start file", checksum, SHA256_DIGEST_SIZE);
    else if (!shipped || has_start_file)
        add_start_roots(printed);
    lockstep_free(poly);

    const lockstep_complex *instance = lockstep_system_instance(system);
    for (int i = 0; instance && i < lockstep_system_count(system, LOCKSTEP_PARAMETERS); i++) {
        add_real("instance", instance[i].re);
        add_real("instance", instance[i].im);
    }
}

void fingerprint_get(uint8_t digest[FINGERPRINT_BYTES]) {
    struct sha256_ctx copy = job_hash;
    sha256_digest(&copy, FINGERPRINT_BYTES, digest);
}
