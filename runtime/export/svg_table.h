/* The table beside a design's drawing: its joints, lengths, task's point and layers. */
#ifndef RUNTIME_EXPORT_SVG_TABLE_H
#define RUNTIME_EXPORT_SVG_TABLE_H

#include "runtime/export/layers.h"
#include "support/text.h"

/* Between two x of the page. Returns the height that it needs. */
int svg_put_table(text *to, const layered_design *built, int left, int right);

#endif
