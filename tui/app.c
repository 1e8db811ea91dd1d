#include "tui/app.h"

#include "core/model/text.h"
#include "core/poll/discovery.h"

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

JtTarget *jt_app_single_target(const JtApp *app, const char *name, GError **error)
{
    g_autoptr(GPtrArray) targets = jt_targets_resolve((char *[]){(char *)name, NULL}, app->settings, error);
    if (!targets)
        return NULL;
    if (targets->len == 1)
        return g_ptr_array_steal_index(targets, 0);
    g_autoptr(GString) found = g_string_new(NULL);
    for (guint i = 0; i < targets->len; i++) {
        const JtIdentity *identity = jt_target_identity(targets->pdata[i]);
        g_string_append_printf(found, "%s%d %s", i ? ", " : "", identity->pid, identity->name);
    }
    return jt_fail_null(error, JT_ERROR_REFUSED, "'%s' matches %u targets (%s); name one by its pid", name,
                        targets->len, found->str);
}

void jt_say_outcome(const JtOutcome *outcome, const JtIdentity *identity)
{
    g_autoptr(GString) text = g_string_new(NULL);
    if (outcome->summary)
        g_string_append_printf(text, "%d (%s): %s", identity->pid, identity->name, outcome->summary);
    for (guint i = 0; outcome->notes && i < outcome->notes->len; i++)
        g_string_append_printf(text, "%s%s", text->len ? "\n  " : "", (const char *)outcome->notes->pdata[i]);
    if (text->len)
        jt_say("%s", text->str);
}
