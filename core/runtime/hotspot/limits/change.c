#include "core/runtime/hotspot/limits/change.h"

#include "core/model/text.h"
#include "core/os/sandbox.h"
#include "core/runtime/hotspot/compile_memory/table.h"
#include "core/runtime/hotspot/limits/explain.h"
#include "core/runtime/hotspot/limits/install.h"
#include "core/runtime/hotspot/limits/leftovers.h"
#include "core/runtime/hotspot/limits/plan.h"
#include "core/runtime/hotspot/limits/reading.h"
#include "core/runtime/hotspot/stop/releases.h"

/* Long enough for many jittops that change one JVM at once to take their turns. */
#define LOCK_TIMEOUTS 4

/* A line of the refusal, or "" where the guard could not do what was asked. */
static char *suggest_guard(const JtChange *change)
{
    const JtIdentity *identity = jt_link_identity(change->link);
    const JtCeiling *edit = jt_change_edit(change, 0);
    bool is_c2_size = edit->kind == JT_MEMORY && edit->value > 0 && edit->compiler == JT_C2;
    const JtJvm *jvm = change->link->jvm;
    JtMachine machine = jvm && jvm->vm ? jvm->vm->machine : JT_OWN_MACHINE;
    if (!is_c2_size || !jt_stop_check_release(identity->version, machine, NULL))
        return g_strdup("");
    return g_strdup_printf("\n  For any method:   jittop guard %d --compile-memory %s", identity->pid,
                           jt_format_exact(JT_BYTES, edit->value).text);
}

static bool check_armed(const JtChange *change, GError **error)
{
    bool armed = false;
    if (!jt_is_armed(change->link, &armed, error))
        return false;
    if (armed)
        return true;
    const JtIdentity *identity = jt_link_identity(change->link);
    g_autofree char *pattern = jt_pattern_display(jt_change_edit(change, 0)->pattern);
    g_autofree char *quoted = jt_shell_word(pattern);
    g_autofree char *guard = suggest_guard(change);
    bool has_option = json_object_get(change->directives->fallback->options[JT_C2], "MemLimit");
    change->outcome->offer = jt_ceiling_set_request(pattern, JT_NODES, JT_USUAL_NODE_CEILING, NULL);
    return jt_fail(error, JT_ERROR_REFUSED,
                   "%s\n  Now:              jittop ceiling set %d %s --nodes %d%s\n  At next launch:   %s%s",
                   has_option
                       ? "this JVM was started without compiler memory statistics, and a memory ceiling would crash it."
                       : "memory ceilings need JDK 22 or later. A node ceiling limits the graph, and not its memory.",
                   identity->pid, quoted, JT_USUAL_NODE_CEILING, guard, has_option ? "" : "JDK 22 or later, with ",
                   JT_ARMING_FLAG);
}

static bool check_has_effect(const JtChange *change, GError **error)
{
    for (guint i = 0; change->directives->graal && i < change->edits->len; i++) {
        const JtCeiling *edit = jt_change_edit(change, i);
        if (edit->compiler != JT_C2 || isnan(edit->value))
            continue;
        g_autofree char *pattern = jt_pattern_display(edit->pattern);
        g_autofree char *flag = g_strconcat("-XX:CompileCommand=exclude,", pattern, NULL);
        g_autofree char *quoted = jt_shell_word(flag);
        return jt_fail(error, JT_ERROR_REFUSED,
                       JT_GRAAL_IGNORES ".\n  At next launch:   -XX:-UseJVMCICompiler, which brings back C2\n"
                                        "  Or:               %s",
                       quoted);
    }
    return true;
}

static bool fail_buried(const JtChange *change, const JtCeiling *ceiling, GError **error)
{
    g_autofree char *pattern = jt_pattern_display(ceiling->pattern);
    g_autofree char *theirs = jt_directive_describe(change->directives->stack->pdata[change->directives->movable]);
    return jt_fail(error, JT_ERROR_REFUSED,
                   "the ceiling on %s lies under somebody else's directive (%.200s), and the JVM removes directives "
                   "only from the top. Have its owner remove that directive first%s",
                   pattern, theirs, ceiling->kind == JT_EXCLUDE ? "" : ", or raise the ceiling");
}

/* Also true where a movable ceiling overrides a buried one, which would then come back. */
static bool is_buried(const JtChange *change, const JtCeiling *like)
{
    JtDirectives lower = {.stack = g_ptr_array_new()};
    for (guint i = change->directives->movable; i < change->directives->stack->len; i++)
        g_ptr_array_add(lower.stack, change->directives->stack->pdata[i]);
    g_autoptr(GArray) buried = jt_directives_ceilings(&lower);
    g_ptr_array_unref(lower.stack);
    return jt_ceilings_find(buried, like) != NULL;
}

/* The count of bailouts after which a failure is this ceiling's doing. A compile that escapes it may fail first, after
 * any that are running. A wide pattern's queued compiles are left out, since hundreds would hide as many hits. */
static double bailouts_before(const JtChange *change, const JtCeiling *edit)
{
    double bailouts = jt_link_total_bailouts(change->link);
    const JtCompiles *compiles =
        edit->kind == JT_NODES ? jt_running_compiles_read_with_queue(change->running, NULL) : NULL;
    bool queued_too = jt_change_misses_queued(change, edit) && !jt_pattern_is_wide(edit->pattern);
    int escaping = 0;
    int others = 0;
    for (guint i = 0; compiles && i < compiles->list->len; i++) {
        const JtCompile *compile = &g_array_index(compiles->list, JtCompile, i);
        g_autoptr(JtPattern) method = jt_pattern_from_jvm(compile->method);
        if (g_str_equal(compile->compiler, jt_compiler_names[JT_C1]))
            continue;
        if (jt_pattern_matches(edit->pattern, method))
            escaping += compile->running || queued_too;
        else
            others += compile->running;
    }
    return escaping ? bailouts + escaping + others : bailouts;
}

static GArray *apply_edits(const JtChange *change)
{
    g_autoptr(GArray) after = jt_ceilings_new();
    for (guint i = 0; i < change->before->len; i++)
        jt_ceilings_append(after, &g_array_index(change->before, JtCeiling, i));
    for (guint i = 0; i < change->edits->len; i++) {
        JtCeiling edit = *jt_change_edit(change, i);
        JtCeiling *old = jt_ceilings_find(after, &edit);
        if (old && !old->buried && !isnan(edit.value)) {
            old->value = edit.value;
            old->by_guard = edit.by_guard;
            continue;
        }
        if (old)
            g_array_remove_index(after, (guint)(old - (JtCeiling *)(void *)after->data));
        edit.bailouts = isnan(edit.value) ? NAN : bailouts_before(change, &edit);
        edit.buried = false;
        if (!isnan(edit.value))
            jt_ceilings_prepend(after, &edit);
    }
    return g_steal_pointer(&after);
}

/* After a push that the JVM turned down, puts back what was popped with it. */
static void roll_back(const JtChange *change, GError **error)
{
    g_auto(JtOutcome) ignored = {0};
    g_autoptr(JtDirectives) now = jt_directives_read_now(change->link, NULL);
    g_autoptr(json_t) plan = now ? jt_plan_directives(change->before, now, &ignored, NULL) : NULL;
    bool restored = plan && jt_install_plan(change->link, now, plan, NULL);
    g_autoptr(GError) cause = error ? g_steal_pointer(error) : NULL;
    if (cause)
        g_set_error(error, JT_ERROR, cause->code, "%s; %s", cause->message,
                    restored ? "the ceilings are as they were" : "`jittop ceiling list` shows what is in force");
}

static bool make_change(const JtChange *change, GError **error)
{
    if (!check_has_effect(change, error))
        return false;
    g_autoptr(GArray) after = apply_edits(change);
    jt_change_explain(change, after);
    g_autoptr(json_t) plan = jt_plan_directives(after, change->directives, change->outcome, error);
    if (!plan || (jt_plan_needs_arming(plan) && !check_armed(change, error)))
        return false;
    if (change->directives->stack->len > change->directives->movable && json_array_size(plan))
        jt_outcome_note(
            change->outcome,
            "jittop's directives lie on top of the others, so `Compiler.directives_remove` takes them first.");
    g_autoptr(GError) cause = NULL;
    if (change->mode == JT_DRY_RUN || jt_install_plan(change->link, change->directives, plan, &cause))
        return true;
    if (jt_error_is(cause, JT_ERROR_REFUSED))
        roll_back(change, &cause);
    g_propagate_error(error, g_steal_pointer(&cause));
    return false;
}

bool jt_ceilings_change(JtLink *link, JtRunningCompiles *running, JtEditor editor, const JtRequest *request,
                        JtOutcome *outcome, GError **error)
{
    bool dry_run = request->mode == JT_DRY_RUN;
    if (jt_link_has_mbeans(link))
        return jt_fail(error, JT_ERROR_REFUSED,
                       "the JVM reads a ceiling from a file on its own host, which Jolokia cannot write. Run "
                       "`jittop serve --allow-changes` there, and use its URL");
    /* Read once before locking, so that a target that cannot be attached to gets no file in its /tmp. */
    g_autoptr(JtDirectives) directives = jt_directives_read(link, error);
    if (!directives)
        return false;
    g_autoptr(JtTargetFile) lock = NULL;
    if (!dry_run) {
        JtDeadline deadline = jt_deadline(LOCK_TIMEOUTS * link->context->policy.timeout, NULL);
        lock = jt_target_file_lock(jt_link_process(link), JT_CEILINGS_LOCK, &deadline, error);
        if (!lock)
            return false;
        jt_directives_free(directives);
        directives = jt_directives_read_now(link, error);
        if (!directives)
            return false;
    }
    g_autoptr(GArray) before = jt_directives_ceilings(directives);
    g_autoptr(GArray) edits = jt_ceilings_new();
    if (!editor(jt_request_arguments(request), before, edits, error))
        return false;
    JtChange change = {
        .link = link,
        .running = running,
        .mode = request->mode,
        .outcome = outcome,
        .directives = directives,
        .before = before,
        .edits = edits,
    };
    g_autoptr(GError) stuck = NULL;
    for (guint i = edits->len; i-- > 0;) {
        if (!isnan(jt_change_edit(&change, i)->value) || !is_buried(&change, jt_change_edit(&change, i)))
            continue;
        fail_buried(&change, jt_change_edit(&change, i), stuck ? NULL : &stuck);
        g_array_remove_index(edits, i);
    }
    if (edits->len == 0 && !stuck)
        outcome->summary = g_strdup(before->len ? "change nothing: that ceiling is gone already"
                                                : "change nothing: jittop has no ceiling in this JVM");
    if (edits->len && !make_change(&change, error))
        return false;
    return !stuck || jt_fail(error, JT_ERROR_REFUSED, "%s%s", stuck->message,
                             edits->len && !dry_run ? ". The rest was done" : "");
}
