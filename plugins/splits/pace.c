#include "plugins/splits/pace.h"

#include <math.h>

/* Splits are spread evenly over a span of up to so many bins. In a longer one, a burst would pass for a storm. */
#define SHORT_SPAN 5
#define RATE_BINS 5
/* With more than this share of waiting splits beside those in a rate, that rate is not of lately. */
#define MOST_WAITING 0.5

JtSplitPace *jt_split_pace_new(void)
{
    const JtSplitMark none = {.time = NAN};
    JtSplitPace pace = {.latest = NAN, .vague_until = NAN, .older = none, .newer = none, .last = none};
    return g_memdup2(&pace, sizeof pace);
}

void jt_split_pace_free(JtSplitPace *pace)
{
    g_free(pace->activity);
    g_free(pace);
}

static bool is_within(double time, const JtClock *clock, int bins)
{
    return clock->now - time < bins * clock->bin;
}

/* The marks start afresh after a rest, and after a span of unknown length. */
static void mark(JtSplitPace *pace, const JtClock *clock, double seconds, double splits)
{
    JtSplitMark start = {.time = clock->now - seconds, .splits = pace->last.splits};
    JtSplitMark end = {.time = clock->now, .splits = pace->last.splits + splits};
    bool goes_on = start.time - pace->last.time < JT_QUIET_BINS * clock->bin;
    if (!goes_on) {
        pace->older = isnan(seconds) ? end : start;
        pace->newer = pace->older;
    }
    if (!is_within(pace->newer.time, clock, RATE_BINS)) {
        pace->older = pace->newer;
        pace->newer = end;
    }
    pace->last = end;
    pace->latest = fmax(pace->latest, clock->now);
}

bool jt_split_pace_add(JtSplitPace *pace, const JtClock *clock)
{
    jt_split_pace_end_span(pace, clock, NAN);
    mark(pace, clock, 0, 1);
    return jt_activity_add(&pace->activity, clock, clock->now, 1);
}

bool jt_split_pace_add_waiting(JtSplitPace *pace, const JtClock *clock)
{
    pace->latest = fmax(pace->latest, clock->now);
    pace->waiting++;
    return pace->waiting == 1;
}

static bool spread(JtSplitPace *pace, const JtClock *clock, double seconds, double splits)
{
    int parts = (int)CLAMP(ceil(seconds / clock->bin), 1, splits);
    bool new_bin = false;
    for (int i = parts - 1; i >= 0; i--)
        new_bin |= jt_activity_add(&pace->activity, clock, clock->now - (i + 0.5) * seconds / parts, splits / parts);
    return new_bin;
}

bool jt_split_pace_end_span(JtSplitPace *pace, const JtClock *clock, double seconds)
{
    double splits = pace->waiting;
    if (splits == 0 || isnan(clock->now))
        return false;
    pace->waiting = 0;
    pace->latest = pace->last.time;
    mark(pace, clock, seconds, splits);
    if (seconds <= SHORT_SPAN * clock->bin)
        return spread(pace, clock, seconds, splits);
    pace->vague_until = clock->now;
    return false;
}

static bool lacks_splits(const JtSplitPace *pace, const JtClock *clock, int bins)
{
    bool has_waited = pace->waiting > 0 && (isnan(pace->latest) || is_within(pace->latest, clock, bins));
    return has_waited || is_within(pace->vague_until, clock, bins);
}

double jt_split_pace_rate(const JtSplitPace *pace, const JtClock *clock)
{
    if (jt_split_pace_is_quiet(pace, clock))
        return 0;
    if (!lacks_splits(pace, clock, JT_QUIET_BINS))
        return jt_activity_rate(pace->activity, clock);
    double splits = pace->last.splits - pace->older.splits;
    double seconds = clock->now - pace->older.time;
    if (!(seconds >= clock->bin) || splits == 0 || pace->waiting > MOST_WAITING * splits)
        return NAN;
    return round(splits / seconds * 100) / 100;
}

bool jt_split_pace_is_quiet(const JtSplitPace *pace, const JtClock *clock)
{
    if (pace->waiting == 0 && pace->last.splits == 0)
        return jt_activity_is_quiet(NULL, clock);
    return clock->now - pace->latest >= JT_QUIET_BINS * clock->bin;
}

/* A few splits at the end of a log do not change the picture. */
char *jt_split_pace_timeline(const JtSplitPace *pace, const JtClock *clock)
{
    bool has_long_tail = pace->waiting > jt_activity_sum(pace->activity, clock, RATE_BINS);
    if (is_within(pace->vague_until, clock, JT_BINS) || (has_long_tail && lacks_splits(pace, clock, JT_BINS)))
        return NULL;
    return jt_activity_timeline(pace->activity, clock);
}
