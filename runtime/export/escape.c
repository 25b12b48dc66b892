#include "runtime/export/escape.h"

#include "support/decode.h"

#include <string.h>

enum { LAST_DXF_CODE = 0xFFFF };

/* XML forbids U+FFFE and U+FFFF. */
static bool is_noncharacter(const char *at) {
    return strncmp(at, "\xef\xbf\xbe", 3) == 0 || strncmp(at, "\xef\xbf\xbf", 3) == 0;
}

void append_xml_text(text *to, const char *string) {
    for (const char *at = utf8_repair(to->arena, string); *at; at += is_noncharacter(at) ? 3 : 1)
        if ((unsigned char)*at < ' ' || is_noncharacter(at))
            text_print(to, REPLACEMENT_CHARACTER);
        else if (strchr("<>&\"'", *at))
            text_print(to, "&#%d;", *at);
        else
            text_append(to, at, 1);
}

/* A backslash, a caret and a percent sign each begin a code of DXF's own. */
void append_dxf_text(text *to, const char *string) {
    for (const wchar_t *at = utf8_characters(to->arena, string); *at; at++) {
        const unsigned code = (unsigned)*at;
        if (code >= ' ' && code <= '~' && !strchr("\\^%", (int)code))
            text_print(to, "%c", (char)code);
        else
            text_print(to, "\\U+%04X",
                       code < ' ' || code > LAST_DXF_CODE ? REPLACEMENT_CODE : code);
    }
}
