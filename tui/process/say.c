#include "tui/process/say.h"

#include "core/model/text.h"

#include <stdio.h>

void jt_say(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *printable = jt_text_printable_lines(message);
    fflush(stdout);
    fprintf(stderr, "jittop: %s\n", printable);
}
