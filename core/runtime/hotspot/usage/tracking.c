#include "core/runtime/hotspot/usage/tracking.h"

#include "core/runtime/hotspot/usage/nmt.h"
#include "core/runtime/java_launch.h"

#define FLAG "NativeMemoryTracking"
/* It is asked again when the RSS has moved, but after so many seconds, and so many times as long as it took. */
#define LEAST_PAUSE 3.0
#define PAUSE_BY_COST 200
#define NOTABLE_SHARE 0.02
/* Committed memory can also move while the RSS does not. */
#define LONGEST_PAUSE 60.0

static bool is_launched_with_tracking(const JtLink *link)
{
    JtPeeker *peeker = jt_link_begin_peeking(link);
    g_autofree char *from_memory = peeker ? jt_vm_text_flag(link->jvm->vm, peeker, FLAG) : NULL;
    g_autoptr(GPtrArray) options = from_memory ? NULL : jt_launch_options(link->jvm->process, NULL);
    const char *level = options ? jt_launch_value(options, FLAG) : from_memory;
    return g_strcmp0(level, "summary") == 0 || g_strcmp0(level, "detail") == 0;
}

static bool is_due(const JtTracking *tracking, double now, double rss)
{
    double waited = now - tracking->asked_at;
    if (waited < tracking->pause)
        return false;
    return tracking->error || waited >= LONGEST_PAUSE || fabs(rss - tracking->asked_rss) >= NOTABLE_SHARE * rss;
}

static GArray *ask(JtLink *link, GError **error)
{
    g_autofree char *reply = jt_link_run(link, "VM.native_memory summary", error);
    g_autoptr(GArray) categories = reply ? jt_nmt_parse(reply, jt_link_release(link)) : NULL;
    if (categories && categories->len == 0)
        return jt_fail_null(error, JT_ERROR_FAILED, "the JVM has answered with no category");
    return g_steal_pointer(&categories);
}

bool jt_tracking_refresh(JtTracking *tracking, JtLink *link)
{
    if (!tracking->is_decided)
        tracking->is_on = is_launched_with_tracking(link);
    tracking->is_decided = true;
    double now = link->context->look.now.seconds;
    double rss = link->jvm->process->stat.rss;
    if (!tracking->is_on || !is_due(tracking, now, rss))
        return false;
    jt_tracking_clear(tracking);
    double start = jt_moment_now().seconds;
    tracking->categories = ask(link, &tracking->error);
    tracking->asked_at = now;
    tracking->asked_rss = rss;
    /* The first command also waits for the JVM to open its socket, which costs it nothing. */
    double cost = tracking->pause > 0 ? jt_moment_now().seconds - start : 0;
    tracking->pause = CLAMP(PAUSE_BY_COST * cost, LEAST_PAUSE, LONGEST_PAUSE);
    return tracking->categories != NULL;
}

void jt_tracking_clear(JtTracking *tracking)
{
    g_clear_pointer(&tracking->categories, g_array_unref);
    g_clear_error(&tracking->error);
}
