#include "core/model/timeline.h"

#include "core/model/error.h"
#include "core/model/units.h"

#include <string.h>

const char *const jt_mark_kinds[JT_MARK_KINDS] = {"setting", "alert", "death"};

static void clear_mark(void *mark)
{
    g_free(((JtMark *)mark)->text);
}

JtTimeline *jt_timeline_new(void)
{
    JtTimeline *timeline = g_atomic_rc_box_new0(JtTimeline);
    timeline->marks = g_array_new(FALSE, FALSE, sizeof(JtMark));
    g_array_set_clear_func(timeline->marks, clear_mark);
    return timeline;
}

JtTimeline *jt_timeline_ref(const JtTimeline *timeline)
{
    return g_atomic_rc_box_acquire((JtTimeline *)timeline);
}

static void clear_timeline(void *timeline)
{
    g_array_unref(((JtTimeline *)timeline)->marks);
}

void jt_timeline_unref(JtTimeline *timeline)
{
    g_atomic_rc_box_release_full(timeline, clear_timeline);
}

/* On the recording's last day or, if that is after its end, on the day before. */
static gint64 parse_clock(const JtTimeline *timeline, const char *text)
{
    if (!g_regex_match_simple("^\\d\\d?:\\d\\d(:\\d\\d)?$", text, G_REGEX_RAW, 0))
        return 0;
    gint64 found = 0;
    for (int days = 0; days < 2; days++) {
        g_autoptr(GDateTime) day =
            g_date_time_new_from_unix_local((timeline->end - days * G_TIME_SPAN_DAY) / G_USEC_PER_SEC);
        g_autofree char *date = day ? g_date_time_format(day, "%F") : NULL;
        g_autofree char *whole =
            g_strconcat(date ? date : "", text[1] == ':' ? "T0" : "T", text, strlen(text) < 6 ? ":00" : "", NULL);
        gint64 time = jt_parse_timestamp(whole);
        found = !found || (found > timeline->end && time + G_USEC_PER_SEC > timeline->start) ? time : found;
    }
    return found;
}

bool jt_timeline_parse(const JtTimeline *timeline, const char *text, gint64 *time, GError **error)
{
    g_autofree char *word = g_strstrip(g_ascii_strup(text, -1));
    double seconds = 0;
    gint64 exact = jt_parse_timestamp(word);
    exact = exact ? exact : parse_clock(timeline, word);
    /* A time takes in all that is printed as it. */
    gint64 slack = exact && !strchr(word, '.') ? G_USEC_PER_SEC - 1 : 999;
    if (!exact && !jt_parse(JT_SECONDS, word + (*word == '-' || *word == '+'), &seconds, NULL))
        return jt_fail(error, JT_ERROR_USAGE,
                       "'%s' is no time; write 17:04:31, 2026-01-05T17:04:31Z, 90s from the start or -10s from the end",
                       text);
    gint64 distance = (gint64)(MIN(seconds, 1e9) * G_USEC_PER_SEC);
    *time = slack + (exact ? exact : *word == '-' ? timeline->end - distance : timeline->start + distance);
    return (*time >= timeline->start && *time - slack <= timeline->end + G_USEC_PER_SEC) ||
           jt_fail(error, JT_ERROR_NOT_FOUND, "%s is outside the recording, which runs from %s to %s", text,
                   jt_format_timestamp(timeline->start).text, jt_format_timestamp(timeline->end).text);
}
