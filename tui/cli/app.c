#include "tui/cli/app.h"

#include "core/model/text.h"

#include <stdio.h>

void jt_say(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *printable = jt_text_printable(message, true);
    fflush(stdout);
    fprintf(stderr, "jittop: %s\n", printable);
}

void jt_say_outcome(const JtOutcome *outcome, const JtIdentity *identity)
{
    g_autoptr(GString) text = g_string_new(NULL);
    g_autofree char *who = jt_identity_describe(identity);
    if (outcome->summary)
        g_string_append_printf(text, "%s: %s", who, outcome->summary);
    for (guint i = 0; outcome->notes && i < outcome->notes->len; i++)
        g_string_append_printf(text, "%s%s", text->len ? "\n  " : "", (const char *)outcome->notes->pdata[i]);
    if (text->len)
        jt_say("%s", text->str);
}
