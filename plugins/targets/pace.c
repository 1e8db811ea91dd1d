#include "plugins/targets/pace.h"

#include <math.h>
#include <string.h>

/* One compile can fill a shorter time. */
#define LEAST_SECONDS 1.5

/* A JIT is busy if it takes this share of a core... */
#define BUSY_WORK 0.1
/* ...or, on a host that starves it, a smaller one that is much of what its process gets, or that many compiles fill. */
#define LEAST_WORK 0.03
#define BUSY_SHARE_OF_PROCESS 0.25
#define BUSY_RATE 20
/* It stays busy until it is under this part of those levels. */
#define RELEASE 0.5

/* Readings that come in quick succession replace each other, so that the few that are kept span the whole time. */
static void remember(JtPace *pace, JtPaceReading reading)
{
    JtPaceReading *readings = pace->readings;
    const double spacing = 2.0 * JT_PACE_SECONDS / JT_PACE_READINGS;
    if (pace->count >= 2 && readings[pace->count - 1].seconds - readings[pace->count - 2].seconds < spacing)
        pace->count--;
    while (pace->count == JT_PACE_READINGS ||
           (pace->count >= 2 && reading.seconds - readings[1].seconds >= JT_PACE_SECONDS - spacing / 2)) {
        pace->count--;
        memmove(readings, readings + 1, pace->count * sizeof *readings);
    }
    readings[pace->count++] = reading;
}

static bool is_busy(double work, double rate, double cpu, double part)
{
    if (work >= part * BUSY_WORK)
        return true;
    if (work < part * LEAST_WORK)
        return false;
    return rate >= part * BUSY_RATE || (work >= part * BUSY_SHARE_OF_PROCESS * cpu && rate > 0);
}

void jt_pace_add(JtPace *pace, JtPaceReading reading)
{
    if (pace->count == 0)
        pace->calm_since = reading.seconds;
    remember(pace, reading);
    const JtPaceReading *oldest = &pace->readings[0];
    double seconds = reading.seconds - oldest->seconds;
    double work = (reading.work - oldest->work) / seconds;
    double cpu = (reading.cpu - oldest->cpu) / seconds;
    pace->rate = (reading.compiles - oldest->compiles) / seconds;
    pace->class_rate = (reading.classes - oldest->classes) / seconds;
    pace->calm = NAN;
    if (seconds < LEAST_SECONDS || (isnan(work) && isnan(pace->rate)))
        return;

    bool was_busy = pace->is_busy;
    pace->is_busy = is_busy(work, pace->rate, cpu, was_busy ? RELEASE : 1);
    if (was_busy)
        pace->calm_since = oldest->seconds;
    pace->calm = pace->is_busy ? 0 : reading.seconds - pace->calm_since;
}
