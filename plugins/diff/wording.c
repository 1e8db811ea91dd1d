#include "plugins/diff/wording.h"

#include "plugins/diff/names.h"

/* A method that is inlined keeps at most this much of its samples, from the time before that. */
#define HIDDEN_SHARE 0.1

typedef struct {
    const JtPair *pair;
    const JtMethodChange *change;
    const JtRun *run, *other_run;
    const JtMethodFacts *here, *there;
    const char *side, *other_side;
    GString *text;
} Telling;

static JtFigure share_in(const JtRun *run, double samples)
{
    return jt_format(JT_SHARE, samples / run->samples);
}

static void begin_clause(const Telling *telling)
{
    if (telling->text->len)
        g_string_append(telling->text, "; ");
}

static const char *way_of_running(const JtRun *run, const JtMethodFacts *method)
{
    if (2 * method->interpreted > method->own_frame)
        return "interpreted";
    if (!run->shallow)
        return "compiled";
    return 2 * method->in_c1 > method->own_frame ? "compiled by C1" : "compiled by C2";
}

static void tell_other_side(const Telling *telling)
{
    const JtMethodFacts *there = telling->there;
    const JtMethodChange *change = telling->change;
    GString *text = telling->text;
    g_string_append_printf(text, "; in %s ", telling->other_side);
    if (there->other_frame > there->own_frame) {
        g_autofree char *host = there->host ? jt_stable_name(there->host) : g_strdup("its callers");
        g_string_append_printf(text, "it was inlined into %s", host);
        return;
    }
    if (there->own_frame > 0)
        g_string_append_printf(text, "%s, %s", share_in(telling->other_run, there->own_frame).text,
                               way_of_running(telling->other_run, there));
    else
        g_string_append(text, "it had none");
    bool was_hidden = there->own_frame / telling->other_run->samples < HIDDEN_SHARE * change->size;
    bool has_run = there->tier > 0 || change->flag;
    if (!was_hidden || !has_run || change->call)
        return;
    g_string_append(text, ", and was probably inlined");
    if (change->partner)
        g_string_append_printf(text, " into %s", change->partner);
}

static void tell_own_frame(const Telling *telling, const char *how)
{
    g_string_append_printf(telling->text, "%s of the samples in %s, %s",
                           share_in(telling->run, telling->here->own_frame).text, telling->side, how);
    tell_other_side(telling);
}

static void tell_shares(const Telling *telling)
{
    g_string_append_printf(telling->text, "%s of the samples in %s, and %s in %s",
                           share_in(telling->run, jt_pair_samples_of(telling->pair, telling->here)).text, telling->side,
                           share_in(telling->other_run, jt_pair_samples_of(telling->pair, telling->there)).text,
                           telling->other_side);
}

static void tell_samples(const Telling *telling)
{
    const JtMethodChange *change = telling->change;
    switch (change->kind) {
    case JT_CHANGE_INTERPRETED:
        tell_own_frame(telling, "interpreted");
        break;
    case JT_CHANGE_TIER:
        tell_own_frame(telling, "compiled only by C1");
        break;
    case JT_CHANGE_INLINING:
    case JT_CHANGE_APPEARS:
        if (telling->here->own_frame > 0)
            tell_own_frame(telling, "as a call of its own");
        else
            tell_shares(telling);
        break;
    case JT_CHANGE_DISPLACED:
        tell_shares(telling);
        g_string_append_printf(telling->text, ", where %s takes more", change->partner);
        break;
    default:
        tell_shares(telling);
    }
}

static void tell_decisions(const Telling *telling)
{
    const JtMethodChange *change = telling->change;
    GString *text = telling->text;
    if (change->kind == JT_CHANGE_TRAPS) {
        begin_clause(telling);
        g_string_append_printf(text, "%s%.0f traps in %s, and %s%.0f in %s",
                               telling->here->traps_estimated ? "at least " : "", telling->here->traps, telling->side,
                               telling->there->traps_estimated ? "at least " : "", telling->there->traps,
                               telling->other_side);
    }
    if (telling->here->barred && !telling->there->barred) {
        begin_clause(telling);
        g_string_append_printf(text, "barred in %s (%s)", telling->side, telling->here->barred);
    } else if (change->call) {
        begin_clause(telling);
        g_string_append_printf(text, "%s inlined it%s%s, and %s did not (%s)", telling->other_side,
                               *change->call->caller ? " into " : "", change->call->caller, telling->side,
                               change->call->refusal);
    }
    if (change->flag) {
        begin_clause(telling);
        g_string_append_printf(text, "only %s has %s", jt_side_name(change->flag->side),
                               jt_row_name(change->flag->row));
    }
}

char *jt_method_change_explain(const JtPair *pair, const JtMethodChange *change)
{
    JtSide other = jt_other_side(change->side);
    Telling telling = {
        .pair = pair,
        .change = change,
        .run = pair->runs[change->side],
        .other_run = pair->runs[other],
        .here = jt_run_method(pair->runs[change->side], change->method),
        .there = jt_run_method(pair->runs[other], change->method),
        .side = jt_side_name(change->side),
        .other_side = jt_side_name(other),
        .text = g_string_new(NULL),
    };
    if (change->unseen)
        g_string_append(telling.text,
                        "too few samples to tell, but a flight recording can count a small method as its caller");
    else if (jt_pair_has_samples(pair))
        tell_samples(&telling);
    tell_decisions(&telling);
    return g_string_free(telling.text, FALSE);
}
