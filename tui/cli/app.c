#include "tui/cli/app.h"

const char *const jt_format_names[JT_FORMATS] = {
    [JT_FORMAT_TEXT] = "text",         [JT_FORMAT_JSON] = "json", [JT_FORMAT_CSV] = "csv",
    [JT_FORMAT_MARKDOWN] = "markdown", [JT_FORMAT_HTML] = "html",
};

bool jt_command_has_format(const JtCommand *command, JtFormat format)
{
    if (format == JT_FORMAT_MARKDOWN || format == JT_FORMAT_HTML)
        return command->prints_pages;
    return format != JT_FORMAT_CSV || !command->prints_pages;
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

void jt_say_lost_samples(gint64 lost)
{
    if (lost > 0)
        jt_say("lost %" G_GINT64_FORMAT " sample%s while another program held the file locked, or the disk stalled",
               lost, lost == 1 ? "" : "s");
}
