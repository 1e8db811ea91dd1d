#include "plugins/deopts/call_target.h"

#include "core/model/text.h"

static void note_bar(JtCallTarget *target, const JtJitEvent *bar)
{
    jt_set_text(&target->given_up, bar->reason);
    g_free(target->given_up_source);
    target->given_up_source = bar->source ? g_strndup(bar->source, strnlen(bar->source, JT_TALLY_KEY)) : NULL;
}

void jt_call_target_add(JtCallTarget **slot, const JtJitEvent *event)
{
    if (!*slot)
        *slot = g_memdup2(&(JtCallTarget){.cap = NAN}, sizeof **slot);
    JtCallTarget *target = *slot;
    target->vouched |= event->origin->vouches;
    if (!isnan(event->cap))
        target->cap = event->cap;
    if (event->kind == JT_JIT_BARRED)
        note_bar(target, event);
    else if (!event->instance || !*event->instance)
        jt_top_add(&target->sources, event->source, 1);
    else if (event->source && !target->source)
        target->source = g_strndup(event->source, strnlen(event->source, JT_TALLY_KEY));
}

const char *jt_call_target_source(const JtCallTarget *target)
{
    if (target->given_up_source)
        return target->given_up_source;
    return target->source ? target->source : jt_top_first(target->sources);
}

void jt_call_target_free(JtCallTarget *target)
{
    if (!target)
        return;
    g_free(target->source);
    jt_top_free(target->sources);
    g_free(target->given_up);
    g_free(target->given_up_source);
    g_free(target);
}
