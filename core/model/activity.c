#include "core/model/activity.h"

#include <math.h>

#define TIMELINE_CELLS 12
#define LOWEST_BLOCK 0x2581
#define SHORT_RATE_BINS 5

const JtWord jt_verdicts[] = {
    [JT_CONVERGED] = {"converged", JT_STYLE_GOOD}, [JT_WARMING] = {"warming", JT_STYLE_ACCENT},
    [JT_CAPPED] = {"capped", JT_STYLE_WARNING},    [JT_SUSPECT] = {"suspect", JT_STYLE_WARNING},
    [JT_STORM] = {"storm", JT_STYLE_BAD},          {0},
};

/* Offset, so that no bin that is looked at has a negative number. */
static gint64 bin_of(const JtClock *clock, double time)
{
    return (gint64)(time > 0 ? fmin(time / clock->bin, 1e15) : 0) + 2 * JT_BINS;
}

bool jt_activity_add(JtActivity **slot, const JtClock *clock, double time, double weight)
{
    if (isnan(time))
        return false;
    if (!*slot)
        *slot = g_memdup2(&(JtActivity){.first = time}, sizeof **slot);
    JtActivity *activity = *slot;
    activity->first = fmin(activity->first, time);
    gint64 bin = bin_of(clock, time);
    bool fresh = bin > activity->newest;
    for (gint64 i = MAX(activity->newest + 1, bin - JT_BINS); i <= bin; i++)
        activity->bins[i % JT_BINS] = 0;
    activity->newest = MAX(activity->newest, bin);
    if (bin > activity->newest - JT_BINS)
        activity->bins[bin % JT_BINS] += (float)weight;
    return fresh;
}

static double sum_before(const JtActivity *activity, const JtClock *clock, int ago, int bins)
{
    gint64 last = bin_of(clock, clock->now) - ago;
    double sum = 0;
    for (gint64 i = MIN(last, activity->newest); i > last - bins && i > activity->newest - JT_BINS; i--)
        sum += activity->bins[i % JT_BINS];
    return sum;
}

double jt_activity_sum(const JtActivity *activity, const JtClock *clock, int bins)
{
    return activity ? sum_before(activity, clock, 0, bins) : 0;
}

bool jt_activity_has_lapsed(const JtActivity *activity, const JtClock *clock)
{
    return !activity || activity->newest <= bin_of(clock, clock->now) - JT_BINS;
}

static double seconds_known(const JtActivity *activity, const JtClock *clock)
{
    return clock->now - (activity ? fmin(activity->first, clock->since) : clock->since);
}

double jt_activity_rate(const JtActivity *activity, const JtClock *clock)
{
    bool busy = jt_activity_sum(activity, clock, SHORT_RATE_BINS) >= 2 * SHORT_RATE_BINS ||
                jt_activity_sum(activity, clock, JT_QUIET_BINS) >= 2 * JT_QUIET_BINS;
    int bins = busy ? SHORT_RATE_BINS : JT_QUIET_BINS;
    double span = seconds_known(activity, clock);
    if (!(span > 0))
        return NAN;
    double rate = jt_activity_sum(activity, clock, bins) / fmin(span, bins * clock->bin);
    return round(rate * 100) / 100;
}

bool jt_activity_persists(const JtActivity *activity, const JtClock *clock, int width, int windows)
{
    int active = 0;
    double newer = 0;
    double older = 0;
    for (int i = 0; activity && i < windows; i++) {
        double sum = sum_before(activity, clock, i * width, width);
        active += sum > 0;
        if (i < (windows + 1) / 2)
            newer += sum;
        else
            older += sum;
    }
    return active >= windows - 1 && newer >= older / 2;
}

bool jt_activity_is_quiet(const JtActivity *activity, const JtClock *clock)
{
    return seconds_known(activity, clock) >= JT_QUIET_BINS * clock->bin &&
           jt_activity_sum(activity, clock, JT_QUIET_BINS) == 0;
}

char *jt_activity_timeline(const JtActivity *activity, const JtClock *clock)
{
    const int width = JT_BINS / TIMELINE_CELLS;
    double sums[TIMELINE_CELLS] = {0};
    double top = 0;
    for (int i = 0; activity && i < TIMELINE_CELLS; i++) {
        sums[i] = sum_before(activity, clock, i * width, width);
        top = fmax(top, sums[i]);
    }
    if (top == 0)
        return NULL;
    GString *line = g_string_new(NULL);
    for (int i = TIMELINE_CELLS - 1; i >= 0; i--) {
        gunichar block = ' ';
        if (sums[i] > 0)
            block = LOWEST_BLOCK + (gunichar)round(sums[i] / top * 7);
        g_string_append_unichar(line, block);
    }
    return g_string_free(line, FALSE);
}

bool jt_activity_goes_on(const JtActivity *activity, const JtClock *clock)
{
    return jt_activity_sum(activity, clock, JT_QUIET_BINS) >= 3 && jt_activity_rate(activity, clock) > 0;
}

JtClock jt_clock_at(const JtClock *clock, double time)
{
    return (JtClock){.now = time, .since = clock->since, .bin = clock->bin};
}

JtJudged jt_judged(const JtClock *clock, bool at_rest)
{
    return (JtJudged){.at = clock->now, .finished = clock->finished, .at_rest = at_rest};
}

bool jt_judged_is_outdated(const JtJudged *judged, const JtClock *clock)
{
    if (judged->finished != clock->finished)
        return true;
    return !judged->at_rest && !isnan(clock->now) && judged->at != clock->now;
}

bool jt_verdict_alarms(const char *verdict, bool is_final)
{
    if (g_strcmp0(verdict, jt_verdicts[JT_SUSPECT].text) == 0)
        return is_final;
    return g_strcmp0(verdict, jt_verdicts[JT_STORM].text) == 0;
}

void jt_activity_draw(JtPen *pen, const char *timeline)
{
    if (!timeline)
        return;
    jt_pen_text(pen, JT_STYLE_DIM, "last minute ");
    jt_pen_printf(pen, JT_STYLE_ACCENT, "%s  ", timeline);
}
