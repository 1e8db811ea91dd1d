#include "plugins/deopts/gist.h"

#include "core/model/activity.h"
#include "plugins/deopts/pane.h"

static void append_times(GString *text, const JtRow *row, int column)
{
    double count = jt_row_number(row, column);
    if (jt_row_is_estimate(row, column))
        g_string_append(text, "at least ");
    if (count == 1)
        g_string_append(text, "once");
    else
        g_string_append_printf(text, "%s times", jt_format(JT_COUNT, count).text);
}

static bool has_verdict(const JtRow *row, JtVerdict verdict)
{
    return g_strcmp0(jt_row_text(row, JT_DEOPTS_VERDICT), jt_verdicts[verdict].text) == 0;
}

static const char *tell_verdict(const JtRow *row)
{
    if (has_verdict(row, JT_STORM))
        return "That is a storm: it does not settle.";
    if (has_verdict(row, JT_SUSPECT))
        return "That may be a storm.";
    if (has_verdict(row, JT_CAPPED))
        return "The runtime has given up on optimising it.";
    return has_verdict(row, JT_CONVERGED) ? "It has settled since." : "";
}

char *jt_deopts_gist(const JtScene *scene)
{
    const JtRow *row = scene->row;
    GString *text = g_string_new(NULL);
    if (jt_row_number(row, JT_DEOPTS_COUNT) > 0) {
        g_string_append(text, "It was recompiled ");
        append_times(text, row, JT_DEOPTS_COUNT);
    }
    if (jt_row_number(row, JT_DEOPTS_TRAPS) > 0) {
        g_string_append(text, text->len ? ", and fell back to the interpreter " : "It fell back to the interpreter ");
        append_times(text, row, JT_DEOPTS_TRAPS);
    }
    if (text->len == 0 && jt_row_number(row, JT_DEOPTS_INVALIDATIONS) > 0) {
        g_string_append(text, "Its code was thrown away ");
        append_times(text, row, JT_DEOPTS_INVALIDATIONS);
    }
    const char *given_up = jt_row_text(row, JT_DEOPTS_GIVEN_UP);
    if (given_up)
        g_string_append_printf(text, "%sIts last compile failed for good: %s.", text->len ? ". " : "", given_up);
    else if (text->len > 0)
        g_string_append_printf(text, ". %s", tell_verdict(row));
    return g_strchomp(g_string_free(text, FALSE));
}
