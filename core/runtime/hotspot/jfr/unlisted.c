#include "core/runtime/hotspot/jfr/unlisted.h"

/* The end is the last 5 to 10 s. */
#define MARK_SECONDS 5
#define BUSY_RATE 10
#define ENOUGH_LISTED 0.5

void jt_unlisted_compiles_add(JtUnlistedCompiles *compiles, const JtJitEvent *event)
{
    compiles->listed += event->kind == JT_JIT_COMPILED;
    if (event->kind != JT_JIT_TOTAL || isnan(event->time))
        return;
    JtTotalMark mark = {.time = event->time, .total = event->weight};
    if (!compiles->started) {
        compiles->started = true;
        compiles->first = mark;
        compiles->older = mark;
        compiles->newer = mark;
    }
    if (mark.time < compiles->last.time)
        return;
    compiles->last = mark;
    if (mark.time - compiles->newer.time >= MARK_SECONDS) {
        compiles->older = compiles->newer;
        compiles->newer = mark;
    }
}

const char *jt_unlisted_compiles_caveat(JtUnlistedCompiles *compiles)
{
    double rate = (compiles->last.total - compiles->older.total) / (compiles->last.time - compiles->older.time);
    double counted = compiles->last.total - compiles->first.total;
    if (!isfinite(rate) || rate < BUSY_RATE || compiles->listed >= ENOUGH_LISTED * counted)
        return NULL;
    g_snprintf(compiles->caveat, sizeof compiles->caveat,
               "it ends at %.0f compiles a second, and lists too few of them to tell warm-up from a storm; record with "
               "+jdk.Compilation#threshold=0ms",
               rate);
    return compiles->caveat;
}
