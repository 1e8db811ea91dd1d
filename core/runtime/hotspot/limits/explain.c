#include "core/runtime/hotspot/limits/explain.h"

#include "core/model/text.h"
#include "core/runtime/hotspot/replies/codelist.h"

#include <string.h>

/* Ordinary C2 compiles stay under these. */
#define LOW_MEMORY (8 << 20)
#define LOW_NODES 5000
/* Up to this JDK, a compile looks its limits up when it starts. Later ones do so when it is queued. */
#define LAST_LATE_BINDING 17

bool jt_change_misses_queued(const JtChange *change, const JtCeiling *edit)
{
    int release = jt_link_release(change->link);
    return edit->kind == JT_EXCLUDE || !release || release > LAST_LATE_BINDING;
}

/* A hot method has C1 code before C2 takes it up, so one that is missing from the code cache may be misspelt. */
static void explain_match(const JtChange *change, const JtPattern *pattern)
{
    if (!*pattern->class.text && !*pattern->method.text)
        return;
    g_autofree char *list = jt_link_run(change->link, "Compiler.codelist", NULL);
    JtCodelistEntry code;
    for (char *cursor = list; jt_codelist_next(&cursor, &code);) {
        g_autoptr(JtPattern) method = jt_pattern_from_jvm(code.name);
        if (jt_pattern_matches(pattern, method))
            return;
    }
    if (list)
        jt_outcome_note(change->outcome,
                        "No compiled method matches it now: check its spelling, unless the method is yet to run.");
}

/* Where something else decides in place of this ceiling. */
static void explain_exceptions(const JtChange *change, const JtCeiling *edit, const GArray *after)
{
    const GArray *lists[] = {after, change->directives->flags};
    if (change->directives->unseen && edit->kind != JT_EXCLUDE)
        jt_outcome_note(change->outcome, "It overrides any lower limit that jittop cannot see: %s.",
                        change->directives->unseen);
    for (int flags = 0; flags <= 1; flags++) {
        for (guint i = 0; i < lists[flags]->len; i++) {
            const JtCeiling *other = &g_array_index(lists[flags], JtCeiling, i);
            g_autoptr(JtPattern) both = NULL;
            if (other->kind != edit->kind || other->compiler != edit->compiler || other->value == edit->value ||
                !jt_pattern_intersect(edit->pattern, other->pattern, &both))
                continue;
            g_autofree char *pattern = jt_pattern_display(other->pattern);
            JtFigure value = jt_format_exact(jt_kinds[other->kind].unit, other->value);
            if (flags && other->value < edit->value)
                jt_outcome_note(change->outcome,
                                "A launch flag limits %s to %s, and that lower limit still holds there.", pattern,
                                value.text);
            else if (!flags && other->value > edit->value && jt_pattern_covers(edit->pattern, other->pattern))
                jt_outcome_note(change->outcome, "It does not bind %s, whose own ceiling of %s decides.", pattern,
                                value.text);
        }
    }
}

static void explain_setting(const JtChange *change, const JtCeiling *edit)
{
    JtOutcome *outcome = change->outcome;
    double own_nodes = jt_json_get_number(change->directives->fallback->options[JT_C2], "MaxNodeLimit");
    if (edit->compiler == JT_C1)
        jt_outcome_note(
            outcome, "This binds C1: a method that C2 does not compile either stays interpreted, many times slower.");
    else if (!change->directives->fallback->enabled[JT_C2])
        jt_outcome_note(outcome, "This JVM does not use C2, so the ceiling has no effect.");
    else if (change->directives->without_c1)
        jt_outcome_note(outcome, "WARNING: this JVM does not use C1, so a method that it stops stays interpreted, many "
                                 "times slower, even after it is lifted.");
    else if (jt_ceilings_find(change->edits, &(JtCeiling){edit->pattern, JT_C1, edit->kind}))
        jt_outcome_note(outcome, "A method that has hit it is not compiled again, even after it is lifted.");
    else if (edit->kind == JT_EXCLUDE)
        jt_outcome_note(outcome, "C2 compiles it no more, and it runs as slower C1 code, even after this is lifted.");
    else
        jt_outcome_note(
            outcome,
            "A compile that hits it gives up, and the method runs as slower C1 code, even after it is lifted.");
    jt_outcome_note(outcome, "It holds for new compiles: one that is running %snow goes on.%s",
                    jt_change_misses_queued(change, edit) ? "or queued " : "",
                    edit->compiler == JT_C2 ? " `jittop stop` ends a running one." : "");
    if (edit->kind == JT_MEMORY)
        jt_outcome_note(outcome, "The compiler checks now and then, so a compile can overshoot a little.");
    if (edit->kind == JT_NODES)
        jt_outcome_note(
            outcome, "C2 lifts a node ceiling in a compile that meets invokedynamic; exclude such a method instead.");
    if (edit->kind == JT_NODES && edit->value > own_nodes)
        jt_outcome_note(outcome, "This is above the JVM's own limit of %.0f nodes, so compiles may take more memory.",
                        own_nodes);
    if (jt_pattern_is_wide(edit->pattern) && edit->value < (edit->kind == JT_MEMORY ? LOW_MEMORY : LOW_NODES))
        jt_outcome_note(outcome, "This stops ordinary compiles of many methods, and can slow the whole program.");
}

static char *summarise(const JtChange *change)
{
    const JtCeiling *edit = jt_change_edit(change, 0);
    guint alike = 0; /* the removals that follow a setting are the ceilings that it replaces */
    for (guint i = 0; i < change->edits->len; i++)
        alike += isnan(edit->value) || !isnan(jt_change_edit(change, i)->value);
    bool both = alike == 2 && jt_change_edit(change, 1)->kind == edit->kind &&
                jt_pattern_equal(jt_change_edit(change, 1)->pattern, edit->pattern);
    bool removals = isnan(edit->value);
    if (alike > 1 && !both)
        return g_strdup_printf("%s %u ceilings", removals ? "remove" : "set", alike);
    const JtCeiling *old = jt_ceilings_find(change->before, edit);
    g_autofree char *pattern = jt_pattern_display(edit->pattern);
    g_autofree char *what = jt_ceiling_describe(edit->kind, removals && old ? old->value : edit->value);
    g_autofree char *was =
        old && !removals && old->value != edit->value
            ? g_strdup_printf(", was %s", jt_format_exact(jt_kinds[edit->kind].unit, old->value).text)
            : g_strdup("");
    return g_strdup_printf("%s %s on %s (%s%s)", removals ? "remove" : "set", what,
                           g_str_equal(pattern, "*::*") ? "every method" : pattern,
                           both ? "c1 and c2" : jt_compiler_names[edit->compiler], was);
}

/* The item of a request that gives an edited ceiling its former value. `old` is NULL if it had none. */
static json_t *describe_former(const JtCeiling *edit, const JtCeiling *old)
{
    g_autofree char *pattern = jt_pattern_display(edit->pattern);
    json_t *item =
        json_pack("{so ss ss so}", "pattern", jt_json_text(pattern), "kind", jt_kinds[edit->kind].name, "compiler",
                  jt_compiler_names[edit->compiler], "value", jt_json_number(old ? old->value : NAN));
    if (old && old->by_guard)
        json_object_set_new(item, "owner", json_string(JT_OWNER_GUARD));
    return item;
}

static void explain_guard(const JtChange *change, const JtCeiling *old)
{
    g_autofree char *what = jt_ceiling_describe(old->kind, old->value);
    g_autofree char *pattern = jt_pattern_display(old->pattern);
    g_autofree char *quoted = jt_shell_word(pattern);
    if (old->kind == JT_EXCLUDE)
        jt_outcome_note(change->outcome,
                        "The guard will set it again at the next start, unless you run `jittop guard --forget %s` or, "
                        "if it is a standing ceiling, take it out of config.ini.",
                        change->edits->len == 1 ? quoted : "PATTERN");
    else
        jt_outcome_note(change->outcome,
                        "The guard will set %s on %s again at the next start, unless you change config.ini.", what,
                        pattern);
}

void jt_change_explain(const JtChange *change, const GArray *after)
{
    JtOutcome *outcome = change->outcome;
    json_t *restored = json_array();
    bool sets = false;
    for (guint i = 0; i < change->edits->len; i++) {
        const JtCeiling *edit = jt_change_edit(change, i);
        const JtCeiling *old = jt_ceilings_find(change->before, edit);
        json_array_append_new(restored, describe_former(edit, old));
        if (old && !(edit->value <= old->value))
            jt_outcome_note(outcome,
                            "A method that has already hit it is not compiled by C2 again until the JVM restarts.");
        if (old && old->by_guard && edit->value != old->value)
            explain_guard(change, old);
        if (!isnan(edit->value)) {
            /* The guard races a compile at start-up, when listing the code would only cost time. */
            if (!sets && !edit->by_guard)
                explain_match(change, edit->pattern);
            explain_exceptions(change, edit, after);
            explain_setting(change, edit);
        }
        sets |= !isnan(edit->value);
    }
    if (sets)
        jt_outcome_note(outcome, "It outlives jittop, and lasts until it is removed or the JVM ends.");
    outcome->summary = summarise(change);
    outcome->undo = jt_request_new(JT_RESTORE_CEILINGS, json_pack("{so}", "ceilings", restored));
}
