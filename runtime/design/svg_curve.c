/* The one curve of an SVG file. Expat reads the XML, and is opened only when it is needed. */
#include "runtime/design/drawing.h"
#include "runtime/device/library.h"

#include <dlfcn.h>
#include <math.h>
#include <string.h>

enum { DEEPEST = 256 };

typedef struct expat_library {
    void *(*create)(const char *encoding);
    void (*free)(void *parser);
    void (*set_context)(void *parser, void *context);
    void (*set_handlers)(void *parser, void (*start)(void *, const char *, const char **),
                         void (*end)(void *, const char *));
    int (*parse)(void *parser, const char *bytes, int length, int last);
    int (*error)(void *parser);
    const char *(*error_text)(int error);
} expat_library;

/* It takes (x, y) to x `x` + y `y` + `shift`. */
typedef struct affine_map {
    double complex x, y, shift;
} affine_map;

/* What an element hands down to those within it. */
typedef struct svg_level {
    affine_map map;
    bool invisible;
    const char *unread; /* something that moves it, and that the map lacks; or NULL */
} svg_level;

typedef struct svg_reading {
    arena *arena;
    drawn_curve *curve;
    int depth, hidden_from, curves; /* the second is the depth of what is not drawn, or 0 */
    svg_level levels[DEEPEST];
    lockstep_error error; /* a failure must not jump through Expat, so it waits here */
} svg_reading;

static double complex map_point(affine_map m, double complex z) {
    return creal(z) * m.x + cimag(z) * m.y + m.shift;
}

static affine_map map_after(affine_map outer, affine_map inner) {
    const affine_map linear = {outer.x, outer.y, 0};
    return (affine_map){map_point(linear, inner.x), map_point(linear, inner.y),
                        map_point(outer, inner.shift)};
}

static const char *attribute(const char **attributes, const char *name) {
    for (; *attributes; attributes += 2)
        if (strcmp(*attributes, name) == 0)
            return attributes[1];
    return "";
}

static const char SPACES[] = " \t\r\n";

static const char *trimmed(arena *a, const char *text, size_t length) {
    while (length && strchr(SPACES, text[length - 1]))
        length--;
    const size_t blanks = length ? strspn(text, SPACES) : 0;
    return arena_format(a, "%.*s", (int)(length - blanks), text + blanks);
}

/* The last value that the element's style gives a property, or else `otherwise`. */
static const char *styled(arena *a, const char **attributes, const char *name,
                          const char *otherwise) {
    for (const char *at = attribute(attributes, "style"); *(at += strspn(at, "; \t\r\n"));
         at += strcspn(at, ";")) {
        if (strncmp(at, name, strlen(name)) != 0)
            continue;
        const char *colon = at + strlen(name) + strspn(at + strlen(name), SPACES);
        if (*colon == ':')
            otherwise = trimmed(a, colon + 1, strcspn(colon + 1, ";!"));
    }
    return otherwise;
}

static const char *property(arena *a, const char **attributes, const char *name) {
    return styled(a, attributes, name, attribute(attributes, name));
}

static int read_numbers(const char **text, double *numbers, int most) {
    int count = 0;
    while (count < most && svg_number(text, &numbers[count]))
        count++;
    return count;
}

static bool is_among(const char *name, const char *list) {
    const size_t length = strlen(name);
    for (const char *at = list; length && (at = strstr(at, name)); at++)
        if ((at == list || at[-1] == ' ') && (!at[length] || at[length] == ' '))
            return true;
    return false;
}

static affine_map transformed(const svg_reading *r, affine_map m, const char *list) {
    while (*(list += strspn(list, " \t\r\n,)")) && strcmp(list, "none") != 0) {
        const char *name = arena_format(r->arena, "%.*s", (int)strcspn(list, " \t\r\n("), list);
        double n[6] = {0};
        list += strlen(name);
        list += strspn(list, " \t\r\n(");
        const int count = read_numbers(&list, n, LENGTH(n));
        const double complex turn = cexp(I * n[0] * M_PI / 180), about = CMPLX(n[1], n[2]);
        if (count < (name[0] == 'm' ? 6 : 1) || list[strspn(list, SPACES)] != ')' ||
            !is_among(name, "matrix translate scale rotate skewX skewY"))
            arena_fail(r->arena, LOCKSTEP_BAD_INPUT, "the transform '%.40s' cannot be read", name);
        const double slant = cimag(turn) / creal(turn);
        m = map_after(m, name[0] == 'm'
                             ? (affine_map){CMPLX(n[0], n[1]), CMPLX(n[2], n[3]), CMPLX(n[4], n[5])}
                         : name[0] == 't' ? (affine_map){1, I, CMPLX(n[0], n[1])}
                         : name[0] == 'r' ? (affine_map){turn, I * turn, about - turn * about}
                         : name[1] == 'c' ? (affine_map){n[0], I * n[count > 1], 0}
                         : name[4] == 'X' ? (affine_map){1, I + slant, 0}
                                          : (affine_map){1 + I * slant, I, 0});
    }
    return m;
}

/* ---- The page ---- */

typedef struct page_side {
    double pixels;    /* or 0 if it is not given, or is a share of a window */
    const char *unit; /* if a task may have it, or else NULL */
    double unit_pixels;
} page_side;

static page_side side_of(const svg_reading *r, const char *text) {
    static const struct {
        const char *name;
        double pixels;
    } units[] = {{"mm", 96 / 25.4}, {"cm", 96 / 2.54}, {"in", 96}, {"pt", 96.0 / 72},
                 {"pc", 16},        {"px", 1},         {"", 1}};
    double number;
    const bool given = svg_number(&text, &number) && number > 0;
    text = trimmed(r->arena, text, strlen(text));
    for (size_t i = 0; given && i < LENGTH(units); i++)
        if (strcmp(text, units[i].name) == 0)
            return (page_side){number * units[i].pixels,
                               is_among(text, "mm cm in") ? units[i].name : NULL, units[i].pixels};
    return (page_side){0};
}

/* The pixels in a unit of the drawing along x and y, as section 8.2 of SVG 2 fits the view box to
 * the page. */
static void view_scales(const char **attributes, page_side width, page_side height,
                        double scales[2]) {
    const char *box = attribute(attributes, "viewBox"),
               *fit = attribute(attributes, "preserveAspectRatio");
    double view[4];
    scales[0] = scales[1] = 1;
    if (read_numbers(&box, view, LENGTH(view)) < (int)LENGTH(view) ||
        !(width.pixels + height.pixels > 0))
        return;
    const double x = width.pixels > 0 ? width.pixels / view[2] : height.pixels / view[3],
                 y = height.pixels > 0 ? height.pixels / view[3] : x;
    const double both = strstr(fit, "slice") ? fmax(x, y) : fmin(x, y);
    scales[0] = strstr(fit, "none") ? x : both;
    scales[1] = strstr(fit, "none") ? y : both;
}

/* A page whose size has a unit of length gives its curve that unit. Any other curve keeps the
 * drawing's own unit along x. The y axis is turned up. */
static affine_map page_map(const svg_reading *r, const char **attributes) {
    const page_side width = side_of(r, attribute(attributes, "width")),
                    height = side_of(r, attribute(attributes, "height")),
                    side = width.unit ? width : height;
    double scales[2];
    view_scales(attributes, width, height, scales);
    const double unit = side.unit ? side.unit_pixels : scales[0];
    r->curve->unit = side.unit;
    return (affine_map){scales[0] / unit, -I * scales[1] / unit, 0};
}

/* ---- Elements ---- */

/* As a path's commands. */
static const char *path_of(arena *a, const char *name, const char **attributes) {
    if (strcmp(name, "path") == 0)
        return attribute(attributes, "d");
    return arena_format(a, "M%s%s", attribute(attributes, "points"),
                        strcmp(name, "polygon") ? "" : "Z");
}

static svg_level level_of(const svg_reading *r, const char *name, const char **attributes) {
    arena *a = r->arena;
    svg_level level =
        r->depth == 1 ? (svg_level){.map = page_map(r, attributes)} : r->levels[r->depth - 1];
    const char *visibility = property(a, attributes, "visibility"),
               *transform = attribute(attributes, "transform"),
               *origin = property(a, attributes, "transform-origin");
    if (is_among(visibility, "visible hidden collapse"))
        level.invisible = visibility[0] != 'v';
    level.map = transformed(r, level.map, transform);
    if (strcmp(styled(a, attributes, "transform", "none"), "none") != 0)
        level.unread = "a transform in a style";
    if (*transform && origin[strspn(origin, "0 px")])
        level.unread = "a transform-origin";
    if (r->depth > 1 && strcmp(name, "svg") == 0 &&
        (*attribute(attributes, "viewBox") || *attribute(attributes, "x") ||
         *attribute(attributes, "y")))
        level.unread = "an inner <svg>";
    return level;
}

static void take_element(svg_reading *r, const char *name, const char **attributes) {
    arena *a = r->arena;
    name = strchr(name, ':') ? strchr(name, ':') + 1 : name;
    if (r->depth >= DEEPEST || (r->depth == 1 && strcmp(name, "svg") != 0))
        arena_fail(a, LOCKSTEP_BAD_INPUT, "%s",
                   r->depth == 1 ? "it is XML, but not SVG" : "it is nested too deeply");
    if (is_among(name, "defs clipPath mask marker pattern symbol metadata") ||
        strcmp(property(a, attributes, "display"), "none") == 0) {
        r->hidden_from = r->depth;
        return;
    }
    const svg_level level = r->levels[r->depth] = level_of(r, name, attributes);
    if (!level.invisible && is_among(name, "line rect circle ellipse use"))
        curve_pass_over(a, r->curve, name);
    if (level.invisible || !is_among(name, "path polyline polygon") || r->curves++)
        return;
    if (level.unread)
        arena_fail(a, LOCKSTEP_BAD_INPUT,
                   "the %s is moved by %s, which is not read. Use a plain transform attribute",
                   name, level.unread);
    const char *fault = svg_path_read(a, r->curve, path_of(a, name, attributes));
    if (fault)
        arena_fail(a, LOCKSTEP_BAD_INPUT, "the %s cannot be a task: %s", name, fault);
    for (int i = 0; i < r->curve->count; i++)
        r->curve->points[i] = map_point(level.map, r->curve->points[i]);
}

static void start_element(void *context, const char *name, const char **attributes) {
    svg_reading *r = context;
    r->depth++;
    arena_guard guard;
    if (r->error.status != LOCKSTEP_OK || r->hidden_from)
        return;
    if (ARENA_TRY(r->arena, &guard, &r->error))
        return;
    take_element(r, name, attributes);
    arena_done(r->arena);
}

static void end_element(void *context, const char *name) {
    (void)name;
    svg_reading *r = context;
    r->hidden_from = r->hidden_from == r->depth-- ? 0 : r->hidden_from;
}

static void open_expat(arena *a, expat_library *expat) {
#define SYMBOL(field, name) \
    { name, offsetof(expat_library, field) }
    static const library_symbol symbols[] = {SYMBOL(create, "XML_ParserCreate"),
                                             SYMBOL(free, "XML_ParserFree"),
                                             SYMBOL(set_context, "XML_SetUserData"),
                                             SYMBOL(set_handlers, "XML_SetElementHandler"),
                                             SYMBOL(parse, "XML_Parse"),
                                             SYMBOL(error, "XML_GetErrorCode"),
                                             SYMBOL(error_text, "XML_ErrorString")};
    if (library_bind("libexpat.so.1", RTLD_LAZY, expat, symbols, LENGTH(symbols)) != LIBRARY_BOUND)
        arena_fail(
            a, LOCKSTEP_FAILED,
            "reading an SVG needs Expat, which is not installed. On Debian and Ubuntu, it is "
            "libexpat1");
}

void svg_read(arena *a, drawn_curve *curve, line_reader *file) {
    expat_library expat;
    open_expat(a, &expat);
    void *parser = expat.create("UTF-8"); /* the lines are, whatever the file was */
    if (!parser)
        arena_fail(a, LOCKSTEP_NO_MEMORY, "out of memory");
    arena_defer(file->arena, expat.free, parser);
    svg_reading *r = NEW(file->arena, svg_reading, 1);
    r->arena = a;
    r->curve = curve;
    expat.set_context(parser, r);
    expat.set_handlers(parser, start_element, end_element);
    for (const char *line = ""; line;) {
        size_t length;
        line = lines_next(file, &length);
        const bool sound = (!line || expat.parse(parser, line, (int)length, 0)) &&
                           expat.parse(parser, "\n", 1, !line);
        if (r->error.status != LOCKSTEP_OK || !sound)
            arena_fail(a, r->error.status ? r->error.status : LOCKSTEP_BAD_INPUT, "%s:%lu: %s",
                       file->name, (unsigned long)file->at.line,
                       r->error.status ? r->error.message : expat.error_text(expat.error(parser)));
    }
    if (r->curves != 1)
        arena_fail(a, LOCKSTEP_BAD_INPUT, "%s has %d paths, and a task is exactly one. %s",
                   file->name, r->curves,
                   r->curves ? "Delete or hide the others" : "Convert its shape to a path");
}
