#include "tui/console/replay.h"

#include "tui/console/keys.h"

#define SEEKS_ACROSS 40
#define SHORTEST_SEEK_US ((gint64)10 * G_USEC_PER_SEC)
/* The worker reports once an interval, give or take, and a step is due at each report. */
#define STEP_AFTER_INTERVALS 0.7

typedef enum { BACKWARD = -1, FORWARD = 1 } Direction;

static bool has_arrived(const JtReplayCursor *replay, const JtMember *member)
{
    JtPosition served = member->served.replay.position;
    return served.time == replay->position.time && served.steps == replay->position.steps;
}

/* Makes the next move count from the sample on the screen. If that is not yet the one that was asked for, the position
 * stays, so that keys that outrun the worker add up. */
static void anchor(JtReplayCursor *replay, const JtMember *member)
{
    if (has_arrived(replay, member))
        replay->position = (JtPosition){.time = member->snapshot->time};
}

static void step(JtReplayCursor *replay, const JtMember *member, Direction direction)
{
    anchor(replay, member);
    replay->position.steps += direction;
}

static void stride(JtReplayCursor *replay, const JtMember *member, Direction direction)
{
    const JtTimeline *timeline = member->snapshot->timeline;
    gint64 distance = MAX((timeline->end - timeline->start) / SEEKS_ACROSS, SHORTEST_SEEK_US);
    anchor(replay, member);
    JtPosition to = {.time = replay->position.time ? replay->position.time : timeline->end};
    if (direction == FORWARD) {
        /* It takes the sample after the time, which gets it across a gap. */
        to.time += distance - G_USEC_PER_SEC / 2;
        to.steps = 1;
    } else {
        to.time -= distance;
    }
    to.time = CLAMP(to.time, timeline->start, timeline->end);
    replay->position = to;
}

/* The nearest one beyond a time, or NULL. */
static const JtMark *find_mark(const GArray *marks, gint64 time, Direction direction)
{
    for (guint i = 0; i < marks->len; i++) {
        guint index = direction == FORWARD ? i : marks->len - 1 - i;
        const JtMark *mark = &g_array_index(marks, JtMark, index);
        if ((mark->time - time) * direction > 0)
            return mark;
    }
    return NULL;
}

static void go_to_mark(JtReplayCursor *replay, const JtMember *member, Direction direction, JtStatusLine *status)
{
    anchor(replay, member);
    const JtMark *mark = find_mark(member->snapshot->timeline->marks, replay->position.time, direction);
    if (!mark) {
        const char *side = direction == FORWARD ? "later" : "earlier";
        jt_status_say(status, JT_STYLE_PLAIN, "No %s alert, change or death.", side);
        return;
    }
    replay->position = (JtPosition){.time = mark->time};
    if (mark->kind != JT_MARK_DEATH) /* the foot of the screen tells of that already */
        jt_status_say(status, JT_STYLE_STRONG, "%s %s", jt_format_clock(mark->time).text, mark->text);
}

/* From the end, it plays from the start. */
static void toggle_playing(JtReplayCursor *replay, const JtMember *member)
{
    const JtTimeline *timeline = member->snapshot->timeline;
    bool at_end = !replay->position.time || timeline->number >= timeline->samples;
    replay->playing = !replay->playing;
    replay->stepped_at = g_get_monotonic_time();
    anchor(replay, member);
    if (replay->playing && at_end)
        replay->position.time = timeline->start;
}

void jt_replay_act(JtReplayCursor *replay, const JtMember *member, int action, JtStatusLine *status)
{
    if (action == JT_DO_PLAY) {
        toggle_playing(replay, member);
        return;
    }
    replay->playing = false;
    switch (action) {
    case JT_DO_STEP_BACK:
        step(replay, member, BACKWARD);
        break;
    case JT_DO_STEP:
        step(replay, member, FORWARD);
        break;
    case JT_DO_SEEK_BACK:
        stride(replay, member, BACKWARD);
        break;
    case JT_DO_SEEK:
        stride(replay, member, FORWARD);
        break;
    case JT_DO_PREVIOUS_MARK:
        go_to_mark(replay, member, BACKWARD, status);
        break;
    case JT_DO_NEXT_MARK:
        go_to_mark(replay, member, FORWARD, status);
        break;
    case JT_DO_LAST_MOMENT:
        replay->position = (JtPosition){0};
        break;
    default:
        break;
    }
}

void jt_replay_seek(JtReplayCursor *replay, const JtMember *member, double share)
{
    const JtTimeline *timeline = member->snapshot->timeline;
    double length = (double)(timeline->end - timeline->start);
    replay->position = (JtPosition){.time = timeline->start + (gint64)(share * length)};
}

void jt_replay_play_on(JtReplayCursor *replay, const JtMember *member, double interval)
{
    if (!replay->playing || !has_arrived(replay, member))
        return;
    gint64 now = g_get_monotonic_time();
    if ((double)(now - replay->stepped_at) < STEP_AFTER_INTERVALS * interval * G_USEC_PER_SEC)
        return;
    const JtTimeline *timeline = member->snapshot->timeline;
    replay->playing = timeline->number < timeline->samples;
    replay->stepped_at = now;
    anchor(replay, member);
    if (replay->playing)
        replay->position.steps++;
}
