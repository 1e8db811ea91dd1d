#include "plugins/deopts/namesakes.h"

#include "core/model/text.h"

#include <string.h>

#define MOST_REMEMBERED 8
/* The blocks of all templates can have one name, and take turns to be compiled. */
#define MOST_CALL_TARGETS 512
/* A tier that has lain idle must not have to catch up before it counts again. */
#define MOST_LEAD 3
/* One change can throw the code of many copies away. Losses this close together are one. */
#define LOSS_SECONDS 0.02
/* A recording has each thread's events in batches, so many losses can come before their compiles. But code can
 * survive any number of deopts. */
#define MOST_DEOPTS_AHEAD 8
#define GUEST_TIERS 2

/* The oldest goes, unless it has recompiled more than the next oldest: a storm must outlast a crowd of namesakes. */
static guint make_room(JtNamesakes *namesakes, guint most)
{
    if (namesakes->recent_count < most) {
        if (namesakes->recent_count == namesakes->room)
            namesakes->recent = g_renew(JtNamesake, namesakes->recent, ++namesakes->room);
        return namesakes->recent_count++;
    }
    guint oldest = namesakes->recent_count - 1;
    if (namesakes->recent[oldest].episode > namesakes->recent[oldest - 1].episode)
        return oldest - 1;
    return oldest;
}

JtNamesake *jt_namesakes_touch(JtNamesakes *namesakes, const JtJitEvent *event)
{
    if (event->run > namesakes->run) { /* the methods of an earlier JVM are compiled no more */
        namesakes->run = event->run;
        namesakes->recent_count = 0;
    }
    guint64 identity = event->identity;
    guint place = 0;
    while (place < namesakes->recent_count && namesakes->recent[place].identity != identity)
        place++;
    JtNamesake touched = {.identity = identity, .recompiled_at = NAN, .lost_at = NAN};
    if (place < namesakes->recent_count)
        touched = namesakes->recent[place];
    else
        place = make_room(namesakes, event->origin->guest ? MOST_CALL_TARGETS : MOST_REMEMBERED);
    memmove(namesakes->recent + 1, namesakes->recent, place * sizeof touched);
    namesakes->recent[0] = touched;
    return namesakes->recent;
}

static guint64 hash_signature(const JtJitEvent *event)
{
    const char *signature = event->origin->guest ? NULL : strchr(event->method, '(');
    return signature ? jt_text_hash(signature, strlen(signature)) : 0;
}

/* 0 for a figure that is unknown. */
static guint64 code_of(double figure)
{
    return figure >= 0 && figure < G_MAXINT ? (guint64)(gint64)figure + 1 : 0;
}

static bool is_repeat(JtNamesake *namesake, const JtJitEvent *event)
{
    guint64 hash = jt_hash_mix(hash_signature(event), code_of(event->tier));
    hash = jt_hash_mix(hash, code_of(event->bytecodes));
    guint32 variant = (guint32)jt_hash_mix(hash, event->osr ? MAX(code_of(event->bci), 1) : 0);
    for (guint i = 0; i < MIN(namesake->variant_count, JT_VARIANTS); i++)
        if (namesake->variants[i] == variant)
            return true;
    namesake->variants[namesake->variant_count++ % JT_VARIANTS] = variant;
    return false;
}

void jt_namesake_add_loss(JtNamesake *namesake, const JtJitEvent *event)
{
    bool is_same_loss = fabs(event->time - namesake->lost_at) < LOSS_SECONDS;
    bool may_be_survived = event->kind == JT_JIT_TRAPPED && namesake->losses >= MOST_DEOPTS_AHEAD;
    if (!is_same_loss && !may_be_survived)
        namesake->losses++;
    namesake->lost_at = event->time;
}

static bool follows_loss(JtNamesake *namesake)
{
    if (namesake->losses == 0) {
        namesake->fresh++;
        return false;
    }
    namesake->losses--;
    return true;
}

double jt_namesake_copies(const JtNamesake *namesake)
{
    return floor((double)namesake->fresh / GUEST_TIERS);
}

/* A deoptimised method climbs through the tiers again, which is one recompile. Truffle counts every compile. */
bool jt_namesake_add_compile(JtNamesake *namesake, const JtJitEvent *event)
{
    namesake->compiles++;
    if (event->origin->merges_copies)
        return follows_loss(namesake);
    if (!is_repeat(namesake, event))
        return false;
    if (event->origin->guest)
        return true;
    bool is_top = !(event->tier < 4);
    guint *own = &namesake->lead[is_top];
    guint *other = &namesake->lead[!is_top];
    if (*other > 0) {
        (*other)--;
        return false;
    }
    *own = MIN(*own + 1, MOST_LEAD);
    return true;
}

guint jt_namesakes_compiled(const JtNamesakes *namesakes, guint *most_compiles)
{
    guint count = 0;
    *most_compiles = 0;
    for (guint i = 0; i < namesakes->recent_count; i++) {
        count += namesakes->recent[i].compiles > 0;
        *most_compiles = MAX(*most_compiles, namesakes->recent[i].compiles);
    }
    return count;
}

void jt_namesakes_count_class(JtNamesakes *namesakes, const JtJitEvent *event)
{
    bool may_be_first = event->identity && (event->kind == JT_JIT_COMPILED || event->kind == JT_JIT_OWN_INVALIDATIONS);
    if (!may_be_first && !event->newcomer)
        return;
    guint32 key = (guint32)jt_hash_mix(hash_signature(event), (guint64)event->origin->rank);
    int least = 0;
    for (int i = 0; i < JT_CLASS_COUNTS; i++) {
        if (namesakes->classes[i].count > 0 && namesakes->classes[i].key == key) {
            namesakes->classes[i].count += event->newcomer;
            return;
        }
        if (namesakes->classes[i].count < namesakes->classes[least].count)
            least = i;
    }
    namesakes->classes[least].key = key;
    namesakes->classes[least].count = 1;
}

guint jt_namesakes_classes(const JtNamesakes *namesakes)
{
    guint most = 0;
    for (int i = 0; i < JT_CLASS_COUNTS; i++)
        most = MAX(most, namesakes->classes[i].count);
    return most;
}

void jt_namesakes_clear(JtNamesakes *namesakes)
{
    g_free(namesakes->recent);
}
