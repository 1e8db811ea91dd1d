#include "core/runtime/hotspot/replies/codelist.h"

#include "core/model/text.h"

#include <math.h>
#include <string.h>

/* `12 4 0 a.B.c(I)V [0x10, 0x20 - 0x30]`: id, tier, state, and where its header and its code lie. */
bool jt_codelist_next(char **cursor, JtCodelistEntry *code)
{
    for (char *line = NULL; (line = jt_next_line(cursor));) {
        char *addresses = g_strrstr(line, " [0x");
        code->id = jt_leading_number(jt_next_word(&line));
        code->tier = jt_leading_number(jt_next_word(&line));
        code->in_use = jt_leading_number(jt_next_word(&line)) == 0;
        const char *begin = jt_after(addresses, ", ");
        const char *end = jt_after(begin, " - ");
        if (!end || addresses < line || isnan(code->id))
            continue;
        code->size = fmax((double)(gint64)(g_ascii_strtoull(end, NULL, 16) - g_ascii_strtoull(begin, NULL, 16)), 0);
        *addresses = '\0';
        code->name = line;
        return true;
    }
    return false;
}
