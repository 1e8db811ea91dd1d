#include "core/model/timeline.h"

#include "core/model/error.h"
#include "core/model/units.h"

#include <string.h>

const char *const jt_mark_kinds[JT_MARK_KINDS] = {
    [JT_MARK_SETTING] = "setting",
    [JT_MARK_ALERT] = "alert",
    [JT_MARK_DEATH] = "death",
};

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

/* `clock` is H:MM or HH:MM, with or without seconds. 0 if there is no such time on the local day of `moment`. */
static gint64 on_day_of(gint64 moment, const char *clock)
{
    g_autoptr(GDateTime) day = g_date_time_new_from_unix_local(moment / G_USEC_PER_SEC);
    g_autofree char *date = day ? g_date_time_format(day, "%F") : NULL;
    if (!date)
        return 0;
    const char *padding = clock[1] == ':' ? "0" : "";
    const char *seconds = strlen(clock) <= strlen("HH:MM") ? ":00" : "";
    g_autofree char *timestamp = g_strconcat(date, "T", padding, clock, seconds, NULL);
    return jt_parse_timestamp(timestamp);
}

/* On the recording's last day or, if that is after its end, on the day before. */
static gint64 parse_clock(const JtTimeline *timeline, const char *text)
{
    if (!g_regex_match_simple("^\\d\\d?:\\d\\d(:\\d\\d)?$", text, G_REGEX_RAW, 0))
        return 0;
    gint64 last_day = on_day_of(timeline->end, text);
    gint64 day_before = on_day_of(timeline->end - G_TIME_SPAN_DAY, text);
    if (!last_day || (last_day > timeline->end && day_before + G_USEC_PER_SEC > timeline->start))
        return day_before;
    return last_day;
}

/* From the start or, with a minus, from the end. */
static bool parse_distance(const JtTimeline *timeline, const char *text, gint64 *time)
{
    bool has_sign = *text == '-' || *text == '+';
    double seconds = 0;
    if (!jt_parse(JT_SECONDS, has_sign ? text + 1 : text, &seconds, NULL))
        return false;
    gint64 distance = (gint64)(MIN(seconds, 1e9) * G_USEC_PER_SEC);
    *time = *text == '-' ? timeline->end - distance : timeline->start + distance;
    return true;
}

bool jt_timeline_parse(const JtTimeline *timeline, const char *text, gint64 *time, GError **error)
{
    g_autofree char *word = g_strstrip(g_ascii_strup(text, -1));
    gint64 named = jt_parse_timestamp(word);
    if (!named)
        named = parse_clock(timeline, word);
    /* A time takes in all that is printed as it. */
    bool in_whole_seconds = named && !strchr(word, '.');
    gint64 slack = in_whole_seconds ? G_USEC_PER_SEC - 1 : G_TIME_SPAN_MILLISECOND - 1;
    if (!named && !parse_distance(timeline, word, &named))
        return jt_fail(error, JT_ERROR_USAGE,
                       "'%s' is no time; write 17:04:31, 2026-01-05T17:04:31Z, 90s from the start or -10s from the end",
                       text);
    *time = named + slack;
    return (*time >= timeline->start && named <= timeline->end + G_USEC_PER_SEC) ||
           jt_fail(error, JT_ERROR_NOT_FOUND, "%s is outside the recording, which runs from %s to %s", text,
                   jt_format_timestamp(timeline->start).text, jt_format_timestamp(timeline->end).text);
}
