#include "tui/cli/app.h"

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

void jt_say_lost_samples(gint64 lost)
{
    if (lost > 0)
        jt_say("lost %" G_GINT64_FORMAT " sample%s while another program held the file locked, or the disk stalled",
               lost, lost == 1 ? "" : "s");
}
