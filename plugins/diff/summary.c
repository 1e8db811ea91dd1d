#include "plugins/diff/summary.h"

#include "plugins/flags/pane.h"
#include "plugins/registry.h"

/* About so many samples against none are beyond noise. */
#define SAMPLES_THAT_SHOW 15
/* Shares of the samples. */
#define NOTABLE_BLIND_SPOT 0.03
#define NOTABLE_INTERPRETED_GAP 0.25

static const JtMethodChange *first_leading(const GArray *changes)
{
    for (guint i = 0; i < changes->len; i++)
        if (g_array_index(changes, JtMethodChange, i).leads)
            return &g_array_index(changes, JtMethodChange, i);
    return NULL;
}

static const char *who_lacks_samples(const JtPair *pair)
{
    if (pair->runs[JT_A]->samples > 0)
        return "B has no";
    return pair->runs[JT_B]->samples > 0 ? "A has no" : "Neither side has";
}

static const char *plight(const JtMethodChange *change)
{
    switch (change->kind) {
    case JT_CHANGE_INTERPRETED:
        return "is interpreted";
    case JT_CHANGE_TIER:
        return "stays in C1's code";
    case JT_CHANGE_INLINING:
        return "is not inlined";
    case JT_CHANGE_TRAPS:
        return "keeps trapping";
    case JT_CHANGE_BARRED:
        return "is kept from the best compiler";
    default:
        return "takes more of the time";
    }
}

static double fewest_samples(const JtPair *pair)
{
    return fmin(pair->runs[JT_A]->samples, pair->runs[JT_B]->samples);
}

static void tell_of_no_change(GString *text, const JtPair *pair)
{
    double blind_spot = SAMPLES_THAT_SHOW / fewest_samples(pair);
    g_string_append(text, "Nothing that touches hot code differs beyond noise.");
    if (blind_spot >= 1)
        g_string_append(text, " But there are too few samples for any change to show.");
    else if (blind_spot >= NOTABLE_BLIND_SPOT)
        g_string_append_printf(text, " With so few samples, a change in under %.0f%% of them would not show.",
                               100 * blind_spot);
}

/* That can be spread over so many methods that none stands out. */
static bool tell_of_interpreter(GString *text, const JtPair *pair)
{
    double in_a = pair->runs[JT_A]->interpreted / pair->runs[JT_A]->samples;
    double in_b = pair->runs[JT_B]->interpreted / pair->runs[JT_B]->samples;
    double gap = fabs(in_b - in_a);
    if (gap < NOTABLE_INTERPRETED_GAP || gap * fewest_samples(pair) < 2 * SAMPLES_THAT_SHOW)
        return false;
    g_string_append_printf(text, "No one method is the cause, but %s of the samples are interpreted in A, and %s in B.",
                           jt_format(JT_SHARE, in_a).text, jt_format(JT_SHARE, in_b).text);
    return true;
}

/* That slows all hot methods alike, and explains whatever else differs among them. */
static bool tell_of_c2_switch(GString *text, const JtPair *pair)
{
    const JtTable *flags_a = jt_run_pane(pair->runs[JT_A], jt_flags_plugin.schema);
    const JtTable *flags_b = jt_run_pane(pair->runs[JT_B], jt_flags_plugin.schema);
    const JtRow *in_a = jt_flags_find_c2_switch(flags_a);
    const JtRow *in_b = jt_flags_find_c2_switch(flags_b);
    const JtTable *other = in_a ? flags_b : flags_a;
    if ((in_a && in_b) || (!in_a && !in_b) || !other || other->partial)
        return false;
    g_string_append_printf(text, "%s runs C1's slower code alone, since it has %s.", jt_side_name(in_a ? JT_A : JT_B),
                           jt_row_name(in_a ? in_a : in_b));
    return true;
}

static void tell_of_samples(GString *text, const JtPair *pair, const JtMethodChange *first)
{
    if (first && first->sure)
        g_string_printf(text, "%s is hot, and %s in %s.", first->method, plight(first), jt_side_name(first->side));
    else if (tell_of_interpreter(text, pair))
        return;
    else if (!first)
        tell_of_no_change(text, pair);
    else if (first->flag || first->unseen)
        g_string_printf(text, "The JIT was told to treat %s differently, though the samples do not show the effect.",
                        first->method);
    else if (pair->is_same_setup)
        g_string_append(text, "No clear cause: hot code differs, but the JIT's choices also vary from run to run.");
    else
        g_string_append(text, "No clear cause: hot code differs, but no one change is sure to matter.");
}

char *jt_method_changes_sum_up(const JtPair *pair, const GArray *changes)
{
    const JtMethodChange *first = first_leading(changes);
    GString *text = g_string_new(NULL);
    if (tell_of_c2_switch(text, pair))
        return g_string_free(text, FALSE);
    if (jt_pair_has_samples(pair)) {
        tell_of_samples(text, pair, first);
    } else {
        g_string_printf(text, "%s samples, so hot code cannot be compared.", who_lacks_samples(pair));
        if (first)
            g_string_append_printf(text, " The JIT treats %s differently.", first->method);
    }
    return g_string_free(text, FALSE);
}
