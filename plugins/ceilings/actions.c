#include "plugins/ceilings/actions.h"

#include "core/collect/sample.h"
#include "core/runtime/changes.h"

static bool is_given(const json_t *arguments, const char *name)
{
    const json_t *value = json_object_get(arguments, name);
    return value && !json_is_null(value);
}

static JtPattern *read_pattern(const json_t *arguments, GError **error)
{
    const char *text = jt_json_get_text(arguments, "pattern");
    return text ? jt_pattern_parse(text, error) : jt_fail_null(error, JT_ERROR_USAGE, "a pattern is missing");
}

/* One bit a compiler. */
static bool read_compilers(const json_t *arguments, const char *unnamed, unsigned *compilers, GError **error)
{
    const char *name = is_given(arguments, "compiler") ? jt_json_get_text(arguments, "compiler") : unnamed;
    *compilers = 0;
    for (int compiler = 0; name && compiler < JT_COMPILER_COUNT; compiler++)
        if (g_ascii_strcasecmp(name, "all") == 0 || g_ascii_strcasecmp(name, jt_compiler_names[compiler]) == 0)
            *compilers |= 1U << compiler;
    return *compilers || jt_fail(error, JT_ERROR_USAGE, "the compiler is c2, c1 or all, not '%s'", name ? name : "?");
}

static bool add_edit(GArray *edits, JtCeiling edit, unsigned compilers, GError **error)
{
    if (edit.kind == JT_NODES && compilers == 1U << JT_C1)
        return jt_fail(error, JT_ERROR_USAGE, "only C2 has nodes; give C1 a memory ceiling, or exclude the method");
    for (edit.compiler = edit.kind == JT_NODES ? JT_C2 : JT_C1; edit.compiler < JT_COMPILER_COUNT; edit.compiler++)
        if (compilers & 1U << edit.compiler)
            jt_ceilings_append(edits, &edit);
    return true;
}

static void add_removal(GArray *edits, const JtCeiling *ceiling)
{
    JtCeiling edit = *ceiling;
    edit.value = NAN;
    jt_ceilings_append(edits, &edit);
}

static bool read_setting(const json_t *arguments, GArray *edits, GError **error)
{
    g_autoptr(JtPattern) pattern = read_pattern(arguments, error);
    unsigned compilers = 0;
    if (!pattern || !read_compilers(arguments, "c2", &compilers, error))
        return false;
    JtCeiling edit = {.pattern = pattern};
    int given = 0;
    for (int kind = 0; kind < JT_KIND_COUNT; kind++) {
        const json_t *value = json_object_get(arguments, jt_kinds[kind].name);
        if (!value || json_is_null(value) || json_is_false(value))
            continue;
        edit.kind = kind;
        edit.value = kind == JT_EXCLUDE ? json_is_true(value) : jt_json_get_number(arguments, jt_kinds[kind].name);
        given++;
    }
    if (given != 1)
        return jt_fail(error, JT_ERROR_USAGE, "give exactly one of memory, nodes and exclude");
    return jt_ceiling_check_value(edit.kind, edit.value, error) && add_edit(edits, edit, compilers, error);
}

static bool edit_set(const json_t *arguments, const GArray *in_force, GArray *edits, GError **error)
{
    if (!read_setting(arguments, edits, error))
        return false;
    /* A ceiling on a name replaces those on its overloads, which would otherwise decide. */
    for (guint i = 0; i < in_force->len; i++) {
        JtCeiling overload = g_array_index(in_force, JtCeiling, i);
        JtPattern name = {overload.pattern->class, overload.pattern->method, NULL};
        if (overload.pattern->signature && !overload.buried &&
            jt_ceilings_find(edits, &(JtCeiling){&name, overload.compiler, overload.kind}))
            add_removal(edits, &overload);
    }
    return true;
}

/* The narrowest ceiling decides, so the guard's would loosen a person's wider and lower one. */
static bool guard_yields_to(const JtCeiling *ceiling, const JtCeiling *edit)
{
    if (ceiling->kind != edit->kind || ceiling->compiler != edit->compiler)
        return false;
    if (jt_pattern_equal(ceiling->pattern, edit->pattern))
        return !ceiling->by_guard || ceiling->value == edit->value;
    return !ceiling->by_guard && ceiling->value <= edit->value && jt_pattern_covers(ceiling->pattern, edit->pattern);
}

/* The guard removes nothing, and leaves what a person has set as it is. */
static bool edit_set_for_guard(const json_t *arguments, const GArray *in_force, GArray *edits, GError **error)
{
    if (!read_setting(arguments, edits, error))
        return false;
    for (guint i = edits->len; i-- > 0;) {
        JtCeiling *edit = &g_array_index(edits, JtCeiling, i);
        edit->by_guard = true;
        bool yields = false;
        for (guint k = 0; k < in_force->len; k++)
            yields |= guard_yields_to(&g_array_index(in_force, JtCeiling, k), edit);
        if (yields)
            g_array_remove_index(edits, i);
    }
    return true;
}

static bool edit_remove(const json_t *arguments, const GArray *in_force, GArray *edits, GError **error)
{
    g_autoptr(JtPattern) pattern = read_pattern(arguments, error);
    const char *kind = jt_json_get_text(arguments, "kind");
    unsigned compilers = 0;
    if (!pattern || !read_compilers(arguments, "all", &compilers, error))
        return false;
    if (is_given(arguments, "kind") && jt_kind_find(kind) < 0)
        return jt_fail(error, JT_ERROR_USAGE, "the kind is memory, nodes or exclude, not '%s'", kind ? kind : "?");
    /* With no exact match, a pattern without a signature stands for its overloads. */
    for (int exact = 1; exact >= 0 && edits->len == 0; exact--) {
        for (guint i = 0; i < in_force->len; i++) {
            const JtCeiling *ceiling = &g_array_index(in_force, JtCeiling, i);
            JtPattern other = *ceiling->pattern;
            other.signature = exact ? other.signature : NULL;
            if (jt_pattern_equal(pattern, &other) && compilers & 1U << ceiling->compiler &&
                (!kind || jt_kind_find(kind) == (int)ceiling->kind))
                add_removal(edits, ceiling);
        }
    }
    g_autofree char *name = jt_pattern_display(pattern);
    return edits->len || jt_fail(error, JT_ERROR_NOT_FOUND,
                                 "jittop has no such ceiling on %s, and leaves other people's directives alone; "
                                 "`jittop ceiling list` shows them all",
                                 name);
}

static bool edit_clear(G_GNUC_UNUSED const json_t *arguments, const GArray *in_force, GArray *edits,
                       G_GNUC_UNUSED GError **error)
{
    for (guint i = 0; i < in_force->len; i++)
        add_removal(edits, &g_array_index(in_force, JtCeiling, i));
    return true;
}

/* Some clients drop a null, so no `value` is a removal too, but not beside a member that was meant as one. */
static bool check_restored_value(const json_t *item, GError **error)
{
    static const char *const members[] = {"pattern", "kind", "compiler", "value", NULL};
    if (json_is_number(json_object_get(item, "value")))
        return true;
    bool removes = !is_given(item, "value");
    const char *name = NULL;
    const json_t *member = NULL;
    json_object_foreach ((json_t *)item, name, member)
        removes &= g_strv_contains(members, name);
    return removes || jt_fail(error, JT_ERROR_USAGE, "a ceiling's `value` is a number, or null to remove the ceiling");
}

static bool edit_restore(const json_t *arguments, const GArray *in_force, GArray *edits, GError **error)
{
    const json_t *list = json_object_get(arguments, "ceilings");
    if (!json_array_size(list) || json_array_size(list) > JT_MOST_LIMITS)
        return jt_fail(error, JT_ERROR_USAGE, "give a list of 1 to %d ceilings", JT_MOST_LIMITS);
    for (size_t i = 0; i < json_array_size(list); i++) {
        const json_t *item = json_array_get(list, i);
        g_autoptr(JtPattern) pattern = read_pattern(item, error);
        int kind = jt_kind_find(jt_json_get_text(item, "kind"));
        unsigned compilers = 0;
        if (!pattern || !read_compilers(item, "c2", &compilers, error))
            return false;
        if (kind < 0)
            return jt_fail(error, JT_ERROR_USAGE, "the kind is memory, nodes or exclude");
        JtCeiling edit = {.pattern = pattern, .kind = kind, .value = jt_json_get_number(item, "value")};
        if (!check_restored_value(item, error))
            return false;
        edit.compiler = compilers & 1U << JT_C2 ? JT_C2 : JT_C1;
        edit.by_guard = g_strcmp0(jt_json_get_text(item, "owner"), JT_OWNER_GUARD) == 0;
        if (isnan(edit.value) && !jt_ceilings_find(in_force, &edit))
            continue;
        if ((!isnan(edit.value) && !jt_ceiling_check_value(kind, edit.value, error)) ||
            !add_edit(edits, edit, compilers, error))
            return false;
    }
    return true;
}

static bool run_set(JtSample *sample, const JtRequest *request, JtOutcome *outcome, GError **error)
{
    /* Wrong arguments are turned down before the JVM is touched. */
    g_autoptr(GArray) checked = jt_ceilings_new();
    if (!read_setting(jt_request_arguments(request), checked, error))
        return false;
    JtEditor editor = request->origin == JT_FROM_GUARD ? edit_set_for_guard : edit_set;
    return jt_change_ceilings(sample->subject, editor, request, outcome, error);
}

static bool run_remove(JtSample *sample, const JtRequest *request, JtOutcome *outcome, GError **error)
{
    g_autoptr(JtPattern) checked = read_pattern(jt_request_arguments(request), error);
    return checked && jt_change_ceilings(sample->subject, edit_remove, request, outcome, error);
}

static bool run_clear(JtSample *sample, const JtRequest *request, JtOutcome *outcome, GError **error)
{
    return jt_change_ceilings(sample->subject, edit_clear, request, outcome, error);
}

static bool run_restore(JtSample *sample, const JtRequest *request, JtOutcome *outcome, GError **error)
{
    return jt_change_ceilings(sample->subject, edit_restore, request, outcome, error);
}

const JtAction jt_ceiling_actions[] = {
    {"ceiling.set", run_set},
    {"ceiling.remove", run_remove},
    {"ceiling.clear", run_clear},
    {JT_RESTORE_CEILINGS, run_restore},
    {0},
};
