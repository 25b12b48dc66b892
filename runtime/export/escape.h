/* The user's names and paths as text in XML and in DXF, whatever bytes they hold. A byte that is
 * not UTF-8, and a character that the format cannot hold, become U+FFFD. */
#ifndef RUNTIME_EXPORT_ESCAPE_H
#define RUNTIME_EXPORT_ESCAPE_H

#include "support/text.h"

void append_xml_text(text *to, const char *string);
void append_dxf_text(text *to, const char *string);

#endif
