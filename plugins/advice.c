#include "plugins/advice.h"

#include "core/model/pattern.h"
#include "core/model/targets_pane.h"
#include "core/model/text.h"
#include "core/runtime/runtime.h"
#include "plugins/registry.h"

/* A compile that may have one node gives up at once. */
#define EXCLUDING_NODES 1

static char *name_target(const JtSnapshot *snapshot)
{
    const JtIdentity *who = &snapshot->identity;
    return who->address ? jt_shell_word(who->address) : g_strdup_printf("%d", who->pid);
}

char *jt_advice_to_look(const JtSnapshot *snapshot, const JtSchema *pane, const char *options)
{
    if (snapshot->state != JT_TARGET_LIVE)
        return g_strdup_printf("the %s pane", pane->id);
    g_autofree char *target = name_target(snapshot);
    g_autofree char *command = g_strjoin(" ", "jittop snapshot", target, "--pane", pane->id, options, NULL);
    return g_strconcat("`", command, "`", NULL);
}

static const JtRow *row_of_target(const JtSnapshot *snapshot)
{
    return snapshot->state == JT_TARGET_LIVE ? jt_snapshot_first_row(snapshot, jt_targets_plugin.schema) : NULL;
}

char *jt_advice_engine_flags(const JtSnapshot *snapshot, const char *const *options)
{
    const JtRow *target = jt_snapshot_first_row(snapshot, jt_targets_plugin.schema);
    return jt_guest_flags(jt_row_number(target, JT_TARGETS_EMBEDDED) > 0, options);
}

char *jt_advise_recording_engine(const JtSnapshot *snapshot, const char *what)
{
    const JtRow *row = row_of_target(snapshot);
    const char *route = jt_row_text(row, JT_TARGETS_ENGINE_ACCESS);
    bool has_reasons = route && !g_str_equal(route, JT_BY_GUEST_MEMORY);
    if (has_reasons || g_strcmp0(jt_row_text(row, JT_TARGETS_ACCESS), "attach") != 0)
        return NULL;
    g_autofree char *target = name_target(snapshot);
    if (jt_row_number(row, JT_TARGETS_RISKY_RECORDING) > 0)
        return g_strdup_printf("`jittop check %s --trace --force` starts a flight recording of %s, at the risk that "
                               "some compiles fail until a restart",
                               target, what);
    return g_strdup_printf("`jittop check %s --trace` starts a flight recording of %s", target, what);
}

static bool takes_ceilings(const JtSnapshot *snapshot)
{
    const char *access = jt_row_text(row_of_target(snapshot), JT_TARGETS_ACCESS);
    return g_strcmp0(access, "attach") == 0 || g_strcmp0(access, "jolokia") == 0;
}

/* Such as 4242 a.B::c */
static char *arguments_for(const JtSnapshot *snapshot, const char *method)
{
    g_autofree char *target = name_target(snapshot);
    g_autofree char *pattern = jt_pattern_text_for_method(method);
    g_autofree char *word = jt_shell_word(pattern);
    return g_strconcat(target, " ", word, NULL);
}

static char *flag_for(const JtSettings *settings, const JtSnapshot *snapshot, const char *method, double nodes)
{
    const JtLaunching *launching = jt_launching_find(settings->policy.runtimes);
    g_autofree char *pattern = jt_pattern_text_for_method(method);
    g_autofree char *flag = launching->node_flag(snapshot->identity.version, pattern, nodes);
    return jt_shell_word(flag);
}

char *jt_advise_stop(const JtSettings *settings, const JtSnapshot *snapshot, const char *method)
{
    if (!(jt_row_number(row_of_target(snapshot), JT_TARGETS_MEMORY) > 0))
        return NULL;
    g_autofree char *arguments = arguments_for(snapshot, method);
    if (jt_launching_find(settings->policy.runtimes)->allows_stop(snapshot->identity.version))
        return g_strdup_printf("`jittop stop %s` stops it", arguments);
    return g_strdup_printf("`jittop stop %s --force` stops it, at the risk of crashing this JDK", arguments);
}

char *jt_advise_ceiling(const JtSettings *settings, const JtSnapshot *snapshot, const char *method)
{
    if (!takes_ceilings(snapshot)) {
        g_autofree char *flag = flag_for(settings, snapshot, method, JT_USUAL_NODE_CEILING);
        return g_strdup_printf("at the next launch, %s caps it", flag);
    }
    g_autofree char *arguments = arguments_for(snapshot, method);
    return g_strdup_printf("`jittop ceiling set %s --nodes %d` caps it", arguments, JT_USUAL_NODE_CEILING);
}

char *jt_advise_exclusion(const JtSettings *settings, const JtSnapshot *snapshot, const char *method)
{
    if (!takes_ceilings(snapshot)) {
        g_autofree char *flag = flag_for(settings, snapshot, method, EXCLUDING_NODES);
        return g_strdup_printf("at the next launch, %s keeps it from C2", flag);
    }
    g_autofree char *arguments = arguments_for(snapshot, method);
    return g_strdup_printf("`jittop ceiling set %s --exclude` keeps it from C2", arguments);
}

char *jt_advise_interpreting(const char *method)
{
    g_autofree char *pattern = jt_pattern_text_for_method(method);
    g_autofree char *flag = g_strconcat("-XX:CompileCommand=exclude,", pattern, NULL);
    g_autofree char *word = jt_shell_word(flag);
    return g_strconcat("leave it interpreted from the next launch with ", word, NULL);
}

char *jt_advise_on_runaway(const JtSettings *settings, const JtSnapshot *snapshot, const char *method,
                           const char *compiler)
{
    if (g_strcmp0(compiler, jt_compiler_names[JT_C2]) != 0) {
        g_autofree char *interpreting = jt_advise_interpreting(method);
        return g_strconcat("split the method, or ", interpreting, NULL);
    }
    g_autofree char *stop = jt_advise_stop(settings, snapshot, method);
    g_autofree char *ceiling = jt_advise_ceiling(settings, snapshot, method);
    return stop ? g_strconcat(stop, ", and ", ceiling, NULL) : g_steal_pointer(&ceiling);
}
