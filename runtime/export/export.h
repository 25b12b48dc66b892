/* One design as JSON, SVG, DXF or STL. */
#ifndef RUNTIME_EXPORT_EXPORT_H
#define RUNTIME_EXPORT_EXPORT_H

#include "runtime/export/design_view.h"
#include "support/text.h"

/* The defaults for a model, which must have a linkage. */
export_settings export_defaults(arena *a, const model *m);
/* As lockstep_exporter_set. The value is copied into `a`. */
void export_set(arena *a, export_settings *settings, const char *name, const char *value);
/* As lockstep_exporter_constrain. The constraints are copied into `a`. */
void export_constrain(arena *a, export_settings *settings, const lockstep_constraint *constraints,
                      int count);

/* As lockstep_export. */
void export_design(text *to, const export_settings *settings, const lockstep_design *design,
                   lockstep_format format, const lockstep_listener *listener);

void export_view(text *to, const design_view *view, lockstep_format format,
                 const lockstep_listener *listener);

/* Each appends a whole file, in the C locale. The JSON is at the view's own scale, and the others
 * are at that of the settings. */
void export_json(text *to, const design_view *v);
void export_svg(text *to, const design_view *v);
void export_dxf(text *to, const design_view *v);
void export_stl(text *to, const design_view *v);

#endif
