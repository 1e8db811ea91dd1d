#include "plugins/ceilings/control.h"

#include "core/model/text.h"
#include "plugins/ceilings/pane.h"

#include <string.h>

#define LOWEST_SUGGESTION (16 << 20)
#define HIGHEST_SUGGESTION (64 << 20)

static bool in_own_pane(const JtScene *scene)
{
    return jt_schema_find(scene->pane->schema, "pattern") >= 0;
}

static bool is_ours(const JtRow *row)
{
    return g_strcmp0(jt_row_text(row, "owner"), JT_OWNER_JITTOP) == 0;
}

/* Without a row, a ceiling is for everything. */
static char *pattern_of(const JtScene *scene)
{
    const char *method = jt_row_text(scene->row, "method");
    const char *pattern = jt_row_text(scene->row, "pattern");
    if (method)
        return jt_pattern_text_for_method(method);
    return pattern ? g_strndup(pattern, strcspn(pattern, ",")) : g_strdup("*::*");
}

/* The row of the ceilings pane that the selected row is, or stands under. The pane lists narrow ones first. */
static const JtRow *ceiling_of(const JtScene *scene, bool adjustable)
{
    if (in_own_pane(scene))
        return scene->row;
    if (jt_schema_find(scene->pane->schema, "limit") >= 0 && !jt_row_text(scene->row, "limit"))
        return NULL;
    const char *name = jt_row_text(scene->row, "method");
    const char *compiler = jt_row_text(scene->row, "compiler");
    const JtTable *pane = jt_snapshot_pane(scene->snapshot, "ceilings");
    g_autoptr(JtPattern) method = name ? jt_pattern_from_jvm(name) : NULL;
    for (guint i = 0; method && i < jt_table_length(pane); i++) {
        const JtRow *row = jt_table_row(pane, i);
        const char *binds = jt_row_text(row, "compiler");
        g_autoptr(JtPattern) pattern = jt_pattern_from_jvm(jt_row_name(row));
        if (is_ours(row) && jt_pattern_matches(pattern, method) && (!adjustable || jt_row_number(row, "value") > 0) &&
            (g_strcmp0(binds, "all") == 0 || g_strcmp0(binds, compiler ? compiler : "c2") == 0))
            return row;
    }
    return NULL;
}

static bool applies(const JtScene *scene, JtIntent intent)
{
    if (!jt_snapshot_is_hotspot(scene->snapshot) || g_strcmp0(jt_row_text(scene->row, "compiler"), "truffle") == 0 ||
        g_strcmp0(jt_row_text(scene->row, "compiler"), "job") == 0 ||
        (!in_own_pane(scene) && jt_schema_find(scene->pane->schema, "method") < 0))
        return false;
    if (intent == JT_INTENT_SET)
        return true;
    return intent == JT_INTENT_EXCLUDE ? scene->row != NULL : ceiling_of(scene, intent != JT_INTENT_REMOVE) != NULL;
}

/* An eighth of the peak, but never so low that ordinary compiles would hit it. */
static char *suggest(const JtScene *scene)
{
    const JtRow *ceiling = ceiling_of(scene, true);
    int in_force = jt_kind_find(jt_row_text(ceiling, "kind"));
    bool armed = jt_row_number(jt_snapshot_first_row(scene->snapshot, "targets"), "armed") > 0;
    int kind = in_own_pane(scene) && in_force >= 0 && in_force != JT_EXCLUDE ? in_force : armed ? JT_MEMORY : JT_NODES;
    double peak = fmax(jt_row_number(scene->row, "peak"), jt_row_number(scene->row, "growth"));
    double value = kind == JT_NODES ? JT_USUAL_NODE_CEILING
                   : peak > 0       ? CLAMP(exp2(round(log2(peak / 8))), LOWEST_SUGGESTION, HIGHEST_SUGGESTION)
                                    : HIGHEST_SUGGESTION;
    if (kind == in_force && jt_row_number(ceiling, "value") <= value)
        value = jt_step(jt_kinds[kind].unit, jt_row_number(ceiling, "value"), -1);
    return g_strconcat(jt_format_exact(jt_kinds[kind].unit, value).text, kind == JT_NODES ? "n" : "", NULL);
}

static char *question(const JtScene *scene, char **suggestion)
{
    g_autofree char *pattern = pattern_of(scene);
    *suggestion = suggest(scene);
    return g_strdup_printf(
        "C2 ceiling for %s\nA size (20M), nodes (15000n), exclude or off. Add a pattern (com.acme.*, or * "
        "for everything) to cover more, or c1 or all to bind C1.",
        g_str_equal(pattern, "*::*") ? "every method" : pattern);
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
    const char *compiler = in_own_pane(scene) && is_ours(scene->row) ? jt_row_text(scene->row, "compiler") : NULL;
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
    if (!nodes && !text[strspn(text, "0123456789")] && number < 1 << 20)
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
    const JtRow *row = ceiling_of(scene, intent != JT_INTENT_REMOVE);
    int kind = jt_kind_find(jt_row_text(row, "kind"));
    if (!is_ours(row) || kind < 0)
        return jt_fail_null(error, JT_ERROR_REFUSED, "this directive is somebody else's, and jittop leaves it alone");
    if (intent == JT_INTENT_REMOVE)
        return remove_request(jt_row_name(row), jt_kinds[kind].name, jt_row_text(row, "compiler"));
    if (kind == JT_EXCLUDE)
        return jt_fail_null(error, JT_ERROR_USAGE, "an exclusion has no value to adjust");
    double value = jt_step(jt_kinds[kind].unit, jt_row_number(row, "value"), intent == JT_INTENT_RAISE ? 1 : -1);
    return jt_ceiling_set_request(jt_row_name(row), kind, value, jt_row_text(row, "compiler"));
}

const JtControl jt_ceiling_control = {"ceiling", applies, question, request};
