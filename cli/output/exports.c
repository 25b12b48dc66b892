#include "cli/output/exports.h"

#include "cli/base/memory.h"

export_choices exports = {.unit = -1};

const option_group export_options = {
    "Exports",
    (const option[]){
        {"json", "FILE", "Export all that it takes to rebuild the design",
         .output = &exports.paths[LOCKSTEP_FORMAT_JSON], .incidental = true},
        {"svg", "FILE", "Export a drawing of the design",
         .output = &exports.paths[LOCKSTEP_FORMAT_SVG], .incidental = true},
        {"dxf", "FILE", "Export each link with its holes, at true scale",
         .output = &exports.paths[LOCKSTEP_FORMAT_DXF], .incidental = true},
        {"stl", "FILE", "Export the parts as solids, assembled in their layers",
         .output = &exports.paths[LOCKSTEP_FORMAT_STL], .incidental = true},
        {"unit", "mm|cm|m|in|ft", "The unit of length, if the input does not name one",
         .choice = &exports.unit, .incidental = true},
        {"hole-diameter", "D", "Of the parts' holes (default: a round size to suit the design)",
         .number = &exports.hole_diameter, .incidental = true},
        {"link-width", "W",
         "Of the parts (default: three hole diameters), and of the links in synth's --avoid and "
         "--envelope",
         .number = &exports.link_width, .incidental = true},
        {"thickness", "T", "Of the parts in the STL (default: a round size to suit their width)",
         .number = &exports.thickness, .incidental = true},
        {"scale", "F", "Export the design F times as large, if its task has only angles",
         .number = &exports.scale, .least = 1e-30, .most = 1e30, .incidental = true},
        {"ground-length", "L", "Or scale it so that its first two ground pivots are L apart",
         .number = &exports.ground_length, .least = 1e-30, .most = 1e30, .incidental = true},
        {0}}};

const char *exports_unit(void) {
    static const char *const names[] = {"mm", "cm", "m", "in", "ft"};
    return exports.unit < 0 ? NULL : names[exports.unit];
}

void exports_set_sizes(void (*set)(void *context, const char *name, const char *value),
                       void *context) {
    const struct {
        const char *name;
        double value;
    } sizes[] = {{"hole-diameter", exports.hole_diameter},
                 {"link-width", exports.link_width},
                 {"thickness", exports.thickness},
                 {"scale", exports.scale},
                 {"ground-length", exports.ground_length}};
    for (size_t i = 0; i < LENGTH(sizes); i++) {
        char exact[LOCKSTEP_NUMBER_BYTES + 1];
        exact[lockstep_number_print(exact, sizes[i].value)] = '\0';
        set(context, sizes[i].name, exact);
    }
}
