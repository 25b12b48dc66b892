/* Angles become degrees. Lengths keep the task's own unit, unless its columns differ. */
#include "runtime/synth/task_units.h"

#include "support/notes.h"

#include <math.h>
#include <string.h>

typedef struct known_unit {
    const char *names; /* each between bars */
    bool is_angle;
    long double size; /* in degrees or millimetres */
} known_unit;

static const known_unit units[] = {
    {"|deg|deg.|degs|degree|degrees|°|", true, 1},
    {"|rad|rad.|rads|radian|radians|", true, 180 / M_PIl},
    {"|mrad|", true, 0.18L / M_PIl},
    {"|rev|turn|turns|", true, 360},
    {"|mm|millimetre|millimetres|millimeter|millimeters|", false, 1},
    {"|um|μm|", false, 0.001L},
    {"|cm|", false, 10},
    {"|m|metre|metres|meter|meters|", false, 1000},
    {"|in|in.|inch|inches|\"|", false, 25.4L},
    {"|ft|foot|feet|", false, 304.8L},
};

static const known_unit *find_unit(const table_column *c) {
    char key[UNIT_BYTES + 2];
    const char *name = c->unit;
    while (strncmp(name, "±", 2) == 0 || strncasecmp(name, "in ", 3) == 0 || *name == ' ')
        name += *name == ' ' ? 1 : 2;
    snprintf(key, sizeof key, "|%s|", name);
    for (size_t i = 0; i < LENGTH(units); i++)
        if (strcasestr(units[i].names, key))
            return &units[i];
    return NULL;
}

bool task_unit_is_angle(const table_column *c) {
    const known_unit *own = find_unit(c);
    return own && own->is_angle;
}

/* `first` is the first column so far with a unit that is no angle. */
static long double find_factor(const input_table *t, const table_column *c, bool is_angle,
                               const table_column **first) {
    const known_unit *own = find_unit(c);
    if (!c->unit[0] || (own && own->is_angle))
        return own ? own->size : 1;
    if (is_angle)
        table_refuse(t, c, "'%s' is not a unit of angle. Use deg or rad, in a UTF-8 file", c->unit);
    if (!*first)
        *first = c;
    if (strcasecmp(c->unit, (*first)->unit) == 0)
        return 1;
    const known_unit *common = find_unit(*first);
    if (!own || !common)
        table_refuse(t, c, "cannot convert %s to %s, the unit of %s", c->unit, (*first)->unit,
                     (*first)->name);
    if (own != common)
        listener_tell(&t->listener, false, "Converting %s from %s to %s.", c->name, c->unit,
                      (*first)->unit);
    return own->size / common->size;
}

void task_units_find(const input_table *t, const table_column *columns, size_t count,
                     long double *factors, char length_unit[UNIT_BYTES]) {
    const table_column *first = NULL;
    for (size_t i = 0; i < 2 * count; i++) {
        const table_column *value = &columns[i % count];
        bool is_angle = strcmp(value->name, "angle") == 0 || task_unit_is_angle(value);
        factors[i] = find_factor(t, &columns[i], is_angle, &first);
    }
    if (first) {
        const char *name = find_unit(first) ? find_unit(first)->names + 1 : first->unit;
        snprintf(length_unit, UNIT_BYTES, "%.*s", (int)strcspn(name, "|"), name);
    }
    for (size_t i = 0; i < count; i++) {
        const table_column *tolerance = &columns[count + i];
        if (tolerance->cell != NO_CELL && !tolerance->unit[0] && factors[i] != 1)
            table_refuse(t, tolerance, "%s is in %s, so this needs its unit too, as in '%s (%s)'",
                         columns[i].name, columns[i].unit, tolerance->name, columns[i].unit);
    }
}
