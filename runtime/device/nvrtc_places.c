#include "runtime/device/nvrtc_places.h"

#include "runtime/device/engine.h"
#include "support/text.h"

#include <glob.h>
#include <string.h>

/* NVIDIA's wheel of a version: what to ask pip for, and the folder that it puts the library in. */
static const char *wheel_name(int major) {
    return major == 12 ? "nvidia-cuda-nvrtc-cu12" : "'nvidia-cuda-nvrtc==13.*'";
}

static const char *wheel_folder(int major) {
    return major == 12 ? "nvidia/cuda_nvrtc/lib" : "nvidia/cu13/lib";
}

/* A folder for that wheel alone, which needs no rights and belongs to no one Python. `./run` fills
 * the same one. Returns NULL for a user without a home. */
static const char *own_folder(arena *a, int major) {
    const char *data = engine_setting("XDG_DATA_HOME"), *home = engine_setting("HOME");
    return data   ? arena_format(a, "%s/lockstep/cuda%d", data, major)
           : home ? arena_format(a, "%s/.local/share/lockstep/cuda%d", home, major)
                  : NULL;
}

static void release_matches(void *matches) {
    globfree(matches);
}

/* Adds the places where pip puts the wheel for the Pythons of a prefix. */
static void add_pythons(text *places, const char *prefix, int major) {
    if (!prefix)
        return;
    arena *scratch = arena_child(places->arena);
    glob_t *matches = NEW(scratch, glob_t, 1);
    glob(arena_format(scratch, "%s/lib/python3*/*-packages/%s", prefix, wheel_folder(major)), 0,
         NULL, matches);
    arena_defer(scratch, release_matches, matches);
    for (size_t i = 0; i < matches->gl_pathc; i++)
        text_print(places, ":%s", matches->gl_pathv[i]);
    arena_free(scratch);
}

const char *nvrtc_places(arena *a, int major) {
    if (engine_setting("LOCKSTEP_NVRTC"))
        return engine_setting("LOCKSTEP_NVRTC");
    const char *toolkit = engine_setting("CUDA_HOME"), *conda = engine_setting("CONDA_PREFIX");
    const char *home = engine_setting("HOME"), *own = own_folder(a, major);
    toolkit = toolkit ? toolkit : engine_setting("CUDA_PATH");
    text places = {.arena = a};
    text_print(&places, ":%s/lib64:/usr/local/cuda-%d/lib64:/opt/cuda/lib64",
               toolkit ? toolkit : "/usr/local/cuda", major);
    if (engine_setting("LOCKSTEP_NVRTC_PATH"))
        text_print(&places, ":%s", engine_setting("LOCKSTEP_NVRTC_PATH"));
    if (conda)
        text_print(&places, ":%s/lib", conda);
    if (own)
        text_print(&places, ":%s/%s", own, wheel_folder(major));
    add_pythons(&places, engine_setting("VIRTUAL_ENV"), major);
    add_pythons(&places, conda, major);
    add_pythons(&places, home ? arena_format(a, "%s/.local", home) : NULL, major);
    add_pythons(&places, "/usr/local", major);
    return places.data;
}

const char *nvrtc_cure(arena *a, int major) {
    const char *only = engine_setting("LOCKSTEP_NVRTC"), *own = own_folder(a, major);
    text cure = {.arena = a};
    if (only)
        text_print(&cure, "LOCKSTEP_NVRTC allows only %s, so unset that and ", only);
    text_print(&cure, "get it with: pip install %s", wheel_name(major));
    if (!own)
        return cure.data;
    text_print(&cure, " --target ");
    for (const char *c = own; *c; c++) /* as a shell would read it */
        text_print(&cure, "%s%c", strchr(" \t\\'\"`$&|;<>()[]{}*?!#~", *c) ? "\\" : "", *c);
    return cure.data;
}
