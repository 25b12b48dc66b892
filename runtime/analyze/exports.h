/* An analysed linkage as a design, for the report and the exports. */
#ifndef RUNTIME_ANALYZE_EXPORTS_H
#define RUNTIME_ANALYZE_EXPORTS_H

#include "runtime/analyze/analysis.h"
#include "runtime/export/export.h"

/* They lack GEOS, which is opened only for an export. */
export_settings analysis_export_defaults(const linkage_analysis *s);

/* The linkage as the exports show it. `job` gets the positions that the view has, as they were
 * asked.
 */
const design_view *analysis_view(arena *a, const linkage_analysis *s,
                                 const export_settings *settings, lockstep_synthesis *job);

void analysis_export(text *to, const linkage_analysis *s, const export_settings *settings,
                     lockstep_format format);
void analysis_report(text *to, const linkage_analysis *s, const export_settings *settings);

#endif
