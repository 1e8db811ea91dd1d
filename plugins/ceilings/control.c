#include "plugins/ceilings/control.h"

#include "core/model/targets_pane.h"
#include "core/model/text.h"
#include "plugins/ceilings/pane.h"
#include "plugins/memstat/pane.h"
#include "plugins/registry.h"

#include <string.h>

#define LOWEST_SUGGESTION (16 << 20)
#define HIGHEST_SUGGESTION (64 << 20)

static bool in_own_pane(const JtScene *scene)
{
    return scene->pane->schema == jt_ceilings_plugin.schema;
}

/* Without a row, a ceiling is for everything. */
static char *pattern_of(const JtScene *scene)
{
    const char *method = jt_role_text(scene->row, JT_ROLE_METHOD);
    if (method)
        return jt_pattern_text_for_method(method);
    const char *patterns = in_own_pane(scene) ? jt_row_text(scene->row, JT_CEILINGS_PATTERN) : NULL;
    return patterns ? g_strndup(patterns, strcspn(patterns, ",")) : g_strdup("*::*");
}

static bool binds(const JtRow *ceiling, const JtPattern *method, const char *compiler)
{
    const char *own_compiler = jt_row_text(ceiling, JT_CEILINGS_COMPILER);
    if (g_strcmp0(own_compiler, JT_ALL_COMPILERS) != 0 && g_strcmp0(own_compiler, compiler) != 0)
        return false;
    g_autoptr(JtPattern) pattern = jt_pattern_from_jvm(jt_row_name(ceiling));
    return jt_pattern_matches(pattern, method);
}

/* The row of the ceilings pane that the selected row is, or stands under. The pane lists narrow ones first.
 * Only a removal can use one that has no value. */
static const JtRow *ceiling_of(const JtScene *scene, JtIntent intent)
{
    if (in_own_pane(scene))
        return scene->row;
    const char *name = jt_role_text(scene->row, JT_ROLE_METHOD);
    int limit_column = jt_schema_role(scene->pane->schema, JT_ROLE_LIMIT);
    if (!name || (limit_column >= 0 && jt_row_is_null(scene->row, limit_column)))
        return NULL;
    const char *compiler = jt_role_text(scene->row, JT_ROLE_COMPILER);
    const JtTable *pane = jt_snapshot_pane(scene->snapshot, jt_ceilings_plugin.schema);
    g_autoptr(JtPattern) method = jt_pattern_from_jvm(name);
    for (guint i = 0; i < jt_table_length(pane); i++) {
        const JtRow *row = jt_table_row(pane, i);
        bool usable = intent == JT_INTENT_REMOVE || jt_row_number(row, JT_CEILINGS_VALUE) > 0;
        if (usable && jt_ceiling_row_is_ours(row) && binds(row, method, compiler ? compiler : jt_compiler_names[JT_C2]))
            return row;
    }
    return NULL;
}

static bool applies(const JtScene *scene, JtIntent intent)
{
    const char *compiler = jt_role_text(scene->row, JT_ROLE_COMPILER);
    bool is_no_java_method = g_strcmp0(compiler, JT_GUEST_COMPILER) == 0 || g_strcmp0(compiler, JT_JOB_COMPILER) == 0;
    const char *method = jt_role_text(scene->row, JT_ROLE_METHOD);
    bool is_remainder = method && *method == '('; /* such as "(other methods)" */
    if (!jt_snapshot_is_hotspot(scene->snapshot) || is_no_java_method || is_remainder)
        return false;
    if (!in_own_pane(scene) && jt_schema_role(scene->pane->schema, JT_ROLE_METHOD) < 0)
        return false;
    if (scene->pane->schema == jt_overview_plugin.schema && !method)
        return false; /* or a finding about something else would lead to a ceiling on everything */
    if (intent == JT_INTENT_SET)
        return true;
    if (intent == JT_INTENT_EXCLUDE)
        return scene->row != NULL;
    return ceiling_of(scene, intent) != NULL;
}

static bool takes_memory_ceilings(const JtScene *scene)
{
    const JtRow *target = jt_snapshot_first_row(scene->snapshot, jt_targets_plugin.schema);
    return jt_row_number(target, JT_TARGETS_ARMED) > 0;
}

/* `in_force` is the kind of the row's ceiling, or -1. */
static JtKind suggest_kind(const JtScene *scene, int in_force)
{
    if (in_own_pane(scene) && (in_force == JT_MEMORY || in_force == JT_NODES))
        return in_force;
    return takes_memory_ceilings(scene) ? JT_MEMORY : JT_NODES;
}

/* An eighth of the peak, but never so low that ordinary compiles would hit it. */
static double suggest_memory(double peak)
{
    if (!(peak > 0))
        return HIGHEST_SUGGESTION;
    return CLAMP(exp2(round(log2(peak / 8))), LOWEST_SUGGESTION, HIGHEST_SUGGESTION);
}

static char *suggest(const JtScene *scene)
{
    const JtRow *ceiling = ceiling_of(scene, JT_INTENT_SET);
    int kind_in_force = jt_kind_find(jt_row_text(ceiling, JT_CEILINGS_KIND));
    double value_in_force = jt_row_number(ceiling, JT_CEILINGS_VALUE);
    JtKind kind = suggest_kind(scene, kind_in_force);
    double value = JT_USUAL_NODE_CEILING;
    if (kind == JT_MEMORY)
        value = suggest_memory(jt_role_number(scene->row, JT_ROLE_PEAK));
    if ((int)kind == kind_in_force && value_in_force <= value)
        value = jt_step(jt_kinds[kind].unit, value_in_force, -1);
    return g_strconcat(jt_format_exact(jt_kinds[kind].unit, value).text, kind == JT_NODES ? "n" : "", NULL);
}

static char *question(const JtScene *scene, char **suggestion)
{
    g_autofree char *pattern = pattern_of(scene);
    *suggestion = suggest(scene);
    return g_strdup_printf("C2 ceiling for %s\n%s (15000n), exclude or off. Add a pattern (com.acme.*, or * "
                           "for everything) to cover more, or c1 or all to bind C1.",
                           g_str_equal(pattern, "*::*") ? "every method" : pattern,
                           takes_memory_ceilings(scene) ? "A size (20M), nodes" : "Nodes");
}

static json_t *remove_request(const char *pattern, const char *kind, const char *compiler)
{
    return jt_request_new("ceiling.remove",
                          json_pack("{ss ss* ss*}", "pattern", pattern, "kind", kind, "compiler", compiler));
}

static bool looks_like_pattern(const char *word)
{
    return !g_ascii_isdigit(*word) && *word != '.' && *word != '-' && strpbrk(word, "*:./");
}

static json_t *typed_request(const JtScene *scene, const char *typed, GError **error)
{
    g_autofree char *pattern = pattern_of(scene);
    g_autofree char *words = g_strdup(typed);
    g_autoptr(GString) value = g_string_new(NULL);
    const char *compiler =
        in_own_pane(scene) && jt_ceiling_row_is_ours(scene->row) ? jt_row_text(scene->row, JT_CEILINGS_COMPILER) : NULL;
    for (char *cursor = words, *word = NULL; (word = jt_next_word(&cursor));) {
        if (looks_like_pattern(word))
            jt_set_text(&pattern, word);
        else if (!g_ascii_strcasecmp(word, "c1") || !g_ascii_strcasecmp(word, "c2") || !g_ascii_strcasecmp(word, "all"))
            compiler = word;
        else
            g_string_append_printf(value, "%s%s", value->len ? " " : "", word);
    }
    if (!value->len && compiler && g_ascii_strcasecmp(compiler, "c2") != 0)
        return jt_fail_null(error, JT_ERROR_USAGE, "Give a value too: the suggestion is for C2, and C1 may need more");
    g_autofree char *text = value->len ? g_strdup(value->str) : suggest(scene);
    if (!g_ascii_strcasecmp(text, "exclude") || !g_ascii_strcasecmp(text, "x"))
        return jt_ceiling_set_request(pattern, JT_EXCLUDE, 1, compiler);
    if (!g_ascii_strcasecmp(text, "off"))
        return remove_request(pattern, NULL, compiler);
    char *suffix = strpbrk(text, "nN");
    bool nodes = suffix && suffix > text && g_ascii_strncasecmp(suffix, "nodes", strlen(suffix)) == 0;
    if (nodes)
        *suffix = '\0';
    JtKind kind = nodes ? JT_NODES : JT_MEMORY;
    double number = 0;
    if (!jt_parse(jt_kinds[kind].unit, text, &number, error))
        return NULL;
    bool lacks_unit = !nodes && !text[strspn(text, "0123456789")] && number < 1 << 20;
    if (lacks_unit && !takes_memory_ceilings(scene))
        return jt_fail_null(error, JT_ERROR_USAGE, "%s of what? Write %sn for nodes", text, text);
    if (lacks_unit)
        return jt_fail_null(error, JT_ERROR_USAGE, "%s of what? Write %sM for memory, or %sn for nodes", text, text,
                            text);
    return jt_ceiling_set_request(pattern, kind, number, compiler);
}

static json_t *request(const JtScene *scene, JtIntent intent, const char *typed, GError **error)
{
    if (intent == JT_INTENT_SET)
        return typed_request(scene, typed, error);
    g_autofree char *pattern = pattern_of(scene);
    if (intent == JT_INTENT_EXCLUDE)
        return jt_ceiling_set_request(pattern, JT_EXCLUDE, 1, NULL);
    const JtRow *row = ceiling_of(scene, intent);
    int kind = jt_kind_find(jt_row_text(row, JT_CEILINGS_KIND));
    if (!jt_ceiling_row_is_ours(row) || kind < 0)
        return jt_fail_null(error, JT_ERROR_REFUSED, "this directive is somebody else's, and jittop leaves it alone");
    if (intent == JT_INTENT_REMOVE)
        return remove_request(jt_row_name(row), jt_kinds[kind].name, jt_row_text(row, JT_CEILINGS_COMPILER));
    if (kind == JT_EXCLUDE)
        return jt_fail_null(error, JT_ERROR_USAGE, "an exclusion has no value to adjust");
    double value =
        jt_step(jt_kinds[kind].unit, jt_row_number(row, JT_CEILINGS_VALUE), intent == JT_INTENT_RAISE ? 1 : -1);
    return jt_ceiling_set_request(jt_row_name(row), kind, value, jt_row_text(row, JT_CEILINGS_COMPILER));
}

const JtControl jt_ceiling_control = {
    .label = "ceiling",
    .applies = applies,
    .question = question,
    .request = request,
};
