/* A design's parts as solids in ASCII STL, assembled in their layers at the first position. */
#include "runtime/export/export.h"
#include "runtime/export/layers.h"
#include "support/decimal.h"

/* Solids that move apart do not touch. Between layers there is room for a washer
 * of this share of the thickness, and a block is short of its slot by this share of its size. */
#define WASHER 0.1
#define BLOCK_PLAY 0.02

typedef struct space_point {
    plane_point xy;
    double z;
} space_point;

static void put_numbers(text *to, const char *keyword, space_point p) {
    const double numbers[3] = {creal(p.xy), cimag(p.xy), p.z};
    text_print(to, "%s", keyword);
    for (int i = 0; i < 3; i++) {
        char digits[LOCKSTEP_NUMBER_BYTES + 1] = " ";
        text_append(to, digits, decimal_double(digits + 1, numbers[i] + 0.0) - digits);
    }
    text_print(to, "\n");
}

/* The corners run anticlockwise as seen from outside. */
static void put_facet(text *to, const flat_part *p, space_point normal,
                      const space_point corners[3]) {
    put_numbers(to, "facet normal", (space_point){normal.xy * p->along, normal.z});
    text_print(to, " outer loop\n");
    for (int i = 0; i < 3; i++)
        put_numbers(to, "  vertex", (space_point){part_place(p, corners[i].xy), corners[i].z});
    text_print(to, " endloop\nendfacet\n");
}

static void put_wall(text *to, const flat_part *p, contour ring, double low, double high) {
    for (int i = 0; i < ring.count; i++) {
        const plane_point a = ring.points[i], b = ring.points[(i + 1) % ring.count];
        const space_point out = {-I * (b - a) / cabs(b - a), 0};
        put_facet(to, p, out, (space_point[]){{a, low}, {b, low}, {b, high}});
        put_facet(to, p, out, (space_point[]){{a, low}, {b, high}, {a, high}});
    }
}

/* Readers take a file with other bytes than ASCII's for a binary one, so those are percent-encoded.
 */
static void put_name(text *to, const char *keyword, const char *name) {
    text_print(to, "%s ", keyword);
    for (const unsigned char *at = (const unsigned char *)name; *at; at++)
        text_print(to, *at >= ' ' && *at <= '~' ? "%c" : "%%%02X", *at);
    text_print(to, "\n");
}

static void put_solid(text *to, const part_set *set, const flat_part *p, double low, double high) {
    arena *scratch = arena_child(to->arena);
    const cut_shape cut = part_cut(scratch, set, p, true);
    put_name(to, "solid", p->name);
    for (int i = 0; i < cut.triangle_count; i++) {
        const plane_point *t = cut.triangles + 3 * (size_t)i;
        put_facet(to, p, (space_point){0, -1},
                  (space_point[]){{t[2], low}, {t[1], low}, {t[0], low}});
        put_facet(to, p, (space_point){0, 1},
                  (space_point[]){{t[0], high}, {t[1], high}, {t[2], high}});
    }
    for (int i = 0; i < cut.ring_count; i++)
        put_wall(to, p, cut.rings[i], low, high);
    put_name(to, "endsolid", p->name);
    arena_free(scratch);
}

/* A block runs from its guide's layer to the face of its plate, if it has one. */
static void put_block(text *to, const layered_design *d, flat_part block, double pitch) {
    const double thickness = d->set->thickness;
    const int guide = d->layers[joint_link(d->set->view->linkage, block.slider, 0)];
    const int own = d->layers[block.link];
    const plane_point *corners = block.core.points, centre = (corners[0] + corners[2]) / 2;
    plane_point smaller[4];
    for (int i = 0; i < 4; i++)
        smaller[i] = centre + (1 - BLOCK_PLAY) * (corners[i] - centre);
    block.outline = (contour){4, smaller};
    put_solid(to, d->set, &block, own < guide ? own * pitch + thickness : guide * pitch,
              own > guide ? own * pitch : guide * pitch + thickness);
}

void export_stl(text *to, const design_view *v) {
    const layered_design *d = layered_design_of(v);
    const double thickness = d->set->thickness, pitch = thickness + WASHER * thickness;
    for (const flat_part *p = d->set->parts; p < d->set->parts + d->set->count; p++) {
        const double low = d->layers[p->link] * pitch;
        if (p->slider < 0)
            put_solid(to, d->set, p, low, low + thickness);
        else
            put_block(to, d, *p, pitch);
    }
}
