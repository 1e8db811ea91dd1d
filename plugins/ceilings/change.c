#include "plugins/ceilings/change.h"

#include "core/model/text.h"
#include "core/source/sandbox.h"
#include "plugins/ceilings/install.h"
#include "plugins/ceilings/plan.h"
#include "plugins/memstat/memstat.h"

/* Ordinary C2 compiles stay under these. */
#define LOW_MEMORY (8 << 20)
#define LOW_NODES 5000
/* Long enough for many jittops that change one JVM at once to take their turns. */
#define LOCK_TIMEOUTS 4

typedef struct {
    JtSample *sample;
    JtOutcome *outcome;
    const JtDirectives *directives;
    const GArray *before;
    const GArray *edits;
} Change;

static const JtCeiling *edit_at(const Change *change, guint index)
{
    return &g_array_index(change->edits, JtCeiling, index);
}

static bool check_armed(const Change *change, GError **error)
{
    bool armed = false;
    if (!jt_memstat_is_armed(change->sample, &armed, error))
        return false;
    if (armed)
        return true;
    const JtIdentity *identity = &change->sample->source->identity;
    g_autofree char *pattern = jt_pattern_display(edit_at(change, 0)->pattern);
    g_autofree char *quoted = jt_shell_word(pattern);
    bool has_option = json_object_get(change->directives->fallback->options[JT_C2], "MemLimit");
    change->outcome->offer = jt_ceiling_set_request(pattern, JT_NODES, JT_USUAL_NODE_CEILING, NULL);
    return jt_fail(
        error, JT_ERROR_REFUSED,
        "%s\n  Now:              jittop ceiling set %d %s --nodes %d\n  At next launch:   %s%s",
        has_option ? "this JVM was started without compiler memory statistics, and a memory ceiling would crash it."
                   : "memory ceilings need JDK 22 or later, but a node ceiling does the same job here.",
        identity->pid, quoted, JT_USUAL_NODE_CEILING, has_option ? "" : "JDK 22 or later, with ", JT_ARMING_FLAG);
}

static bool fail_buried(const Change *change, const JtCeiling *ceiling, GError **error)
{
    g_autofree char *pattern = jt_pattern_display(ceiling->pattern);
    g_autofree char *theirs = jt_directive_describe(change->directives->stack->pdata[change->directives->movable]);
    return jt_fail(error, JT_ERROR_REFUSED,
                   "the ceiling on %s lies under somebody else's directive (%.200s), and the JVM removes directives "
                   "only from the top. Raise the ceiling instead, or have its owner remove that directive first",
                   pattern, theirs);
}

/* Also true where a movable ceiling overrides a buried one, which would then come back. */
static bool is_buried(const Change *change, const JtCeiling *like)
{
    JtDirectives lower = {.stack = g_ptr_array_new()};
    for (guint i = change->directives->movable; i < change->directives->stack->len; i++)
        g_ptr_array_add(lower.stack, change->directives->stack->pdata[i]);
    g_autoptr(GArray) buried = jt_directives_ceilings(&lower);
    g_ptr_array_unref(lower.stack);
    return jt_ceilings_find(buried, like) != NULL;
}

static GArray *apply_edits(const Change *change, GError **error)
{
    g_autoptr(GArray) after = jt_ceilings_new();
    for (guint i = 0; i < change->before->len; i++)
        jt_ceilings_append(after, &g_array_index(change->before, JtCeiling, i));
    double bailouts = jt_perfdata_number(jt_sample_counters(change->sample), "sun.ci.totalBailouts");
    for (guint i = 0; i < change->edits->len; i++) {
        JtCeiling edit = *edit_at(change, i);
        JtCeiling *old = jt_ceilings_find(after, &edit);
        if (isnan(edit.value) && is_buried(change, &edit)) {
            fail_buried(change, &edit, error);
            return NULL;
        }
        if (old && !old->buried && !isnan(edit.value)) {
            old->value = edit.value;
            continue;
        }
        if (old)
            g_array_remove_index(after, (guint)(old - (JtCeiling *)(void *)after->data));
        edit.bailouts = bailouts;
        edit.buried = false;
        if (!isnan(edit.value))
            jt_ceilings_prepend(after, &edit);
    }
    return g_steal_pointer(&after);
}

static void explain_setting(const Change *change, const JtCeiling *edit)
{
    JtOutcome *outcome = change->outcome;
    double own_nodes = jt_json_get_number(change->directives->fallback->options[JT_C2], "MaxNodeLimit");
    if (edit->compiler == JT_C1)
        jt_outcome_note(
            outcome, "This binds C1: a method that C2 does not compile either stays interpreted, many times slower.");
    else if (!change->directives->fallback->enabled[JT_C2])
        jt_outcome_note(outcome, "This JVM does not use C2, so the ceiling has no effect.");
    else if (edit->kind == JT_EXCLUDE)
        jt_outcome_note(outcome, "C2 compiles it no more, and it runs as slower C1 code, even after this is lifted.");
    else
        jt_outcome_note(
            outcome,
            "A compile that hits it gives up, and the method runs as slower C1 code, even after it is lifted.");
    jt_outcome_note(outcome, "It holds from the next compile: one that is running now goes on.");
    if (edit->kind == JT_MEMORY)
        jt_outcome_note(outcome, "The compiler checks now and then, so a compile can overshoot a little.");
    if (edit->kind == JT_NODES)
        jt_outcome_note(
            outcome, "C2 lifts a node ceiling in a compile that meets invokedynamic; exclude such a method instead.");
    if (edit->kind == JT_NODES && edit->value > own_nodes)
        jt_outcome_note(outcome, "This is above the JVM's own limit of %.0f nodes, so compiles may take more memory.",
                        own_nodes);
    bool wide = edit->pattern->class.open_start || edit->pattern->class.open_end;
    if (wide && edit->value < (edit->kind == JT_MEMORY ? LOW_MEMORY : LOW_NODES))
        jt_outcome_note(outcome, "This stops ordinary compiles of many methods, and can slow the whole program.");
}

static char *summarise(const Change *change)
{
    const JtCeiling *edit = edit_at(change, 0);
    bool both = change->edits->len == 2 && edit_at(change, 1)->kind == edit->kind &&
                jt_pattern_equal(edit_at(change, 1)->pattern, edit->pattern);
    guint removals = 0;
    for (guint i = 0; i < change->edits->len; i++)
        removals += isnan(edit_at(change, i)->value) != 0;
    if (change->edits->len > 1 && !both)
        return g_strdup_printf("%s %u ceilings", removals == change->edits->len ? "remove" : "set", change->edits->len);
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

static void explain(const Change *change)
{
    JtOutcome *outcome = change->outcome;
    json_t *restored = json_array();
    bool sets = false;
    for (guint i = 0; i < change->edits->len; i++) {
        const JtCeiling *edit = edit_at(change, i);
        const JtCeiling *old = jt_ceilings_find(change->before, edit);
        g_autofree char *pattern = jt_pattern_display(edit->pattern);
        json_array_append_new(restored,
                              json_pack("{so ss ss so}", "pattern", jt_json_text(pattern), "kind",
                                        jt_kinds[edit->kind].name, "compiler", jt_compiler_names[edit->compiler],
                                        "value", jt_json_number(old ? old->value : NAN)));
        if (old && !(edit->value <= old->value))
            jt_outcome_note(outcome,
                            "A method that has already hit it is not compiled by C2 again until the JVM restarts.");
        if (!isnan(edit->value))
            explain_setting(change, edit);
        sets |= !isnan(edit->value);
    }
    if (sets)
        jt_outcome_note(outcome, "It outlives jittop, and lasts until it is removed or the JVM ends.");
    outcome->summary = summarise(change);
    outcome->undo = jt_request_new("ceiling.restore", json_pack("{so}", "ceilings", restored));
}

/* After a push that the JVM turned down, puts back what was popped with it. */
static void roll_back(const Change *change, GError **error)
{
    g_auto(JtOutcome) ignored = {0};
    g_autoptr(JtDirectives) now = jt_install_read(change->sample, NULL);
    g_autoptr(json_t) plan = now ? jt_plan_directives(change->before, now, &ignored, NULL) : NULL;
    bool restored = plan && jt_install_plan(change->sample, now, plan, NULL);
    g_autoptr(GError) cause = error ? g_steal_pointer(error) : NULL;
    if (cause)
        g_set_error(error, JT_ERROR, cause->code, "%s; %s", cause->message,
                    restored ? "the ceilings are as they were" : "`jittop ceiling list` shows what is in force");
}

static bool make_change(const Change *change, bool dry_run, GError **error)
{
    g_autoptr(GArray) after = apply_edits(change, error);
    if (!after)
        return false;
    explain(change);
    g_autoptr(json_t) plan = jt_plan_directives(after, change->directives, change->outcome, error);
    if (!plan || (jt_plan_needs_arming(plan) && !check_armed(change, error)))
        return false;
    if (change->directives->stack->len > change->directives->movable && json_array_size(plan))
        jt_outcome_note(
            change->outcome,
            "jittop's directives lie on top of the others, so `Compiler.directives_remove` takes them first.");
    g_autoptr(GError) cause = NULL;
    if (dry_run || jt_install_plan(change->sample, change->directives, plan, &cause))
        return true;
    if (jt_error_is(cause, JT_ERROR_REFUSED))
        roll_back(change, &cause);
    g_propagate_error(error, g_steal_pointer(&cause));
    return false;
}

bool jt_ceilings_change(JtSample *sample, JtEditor editor, const json_t *arguments, bool dry_run, JtOutcome *outcome,
                        GError **error)
{
    /* Read once before locking, so that a target that cannot be attached to gets no file in its /tmp. */
    g_autoptr(JtDirectives) directives = jt_ceilings_read(sample, error);
    if (!directives)
        return false;
    g_autoptr(JtTargetFile) lock = NULL;
    if (!dry_run) {
        JtDeadline deadline = jt_deadline(LOCK_TIMEOUTS * sample->settings->timeout, NULL);
        lock = jt_target_file_lock(sample->source->process, "ceilings", &deadline, error);
        jt_directives_free(directives);
        if (!(directives = lock ? jt_install_read(sample, error) : NULL))
            return false;
    }
    g_autoptr(GArray) before = jt_directives_ceilings(directives);
    g_autoptr(GArray) edits = jt_ceilings_new();
    if (!editor(arguments, before, edits, error))
        return false;
    if (edits->len == 0) {
        outcome->summary = g_strdup("change nothing: jittop has no ceiling in this JVM");
        return true;
    }
    return make_change(&(Change){sample, outcome, directives, before, edits}, dry_run, error);
}
