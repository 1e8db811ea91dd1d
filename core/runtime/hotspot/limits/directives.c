#include "core/runtime/hotspot/limits/directives.h"

#include "core/model/text.h"

#include <string.h>

static JtDirective *new_directive(void)
{
    JtDirective *directive = g_new0(JtDirective, 1);
    directive->patterns = g_ptr_array_new_with_free_func((GDestroyNotify)jt_pattern_free);
    directive->tags = g_ptr_array_new_with_free_func(g_free);
    for (int compiler = 0; compiler < JT_COMPILER_COUNT; compiler++) {
        directive->options[compiler] = json_object();
        directive->changes[compiler] = json_object();
    }
    return directive;
}

static void free_directive(void *data)
{
    JtDirective *directive = data;
    g_ptr_array_unref(directive->patterns);
    g_ptr_array_unref(directive->tags);
    for (int compiler = 0; compiler < JT_COMPILER_COUNT; compiler++) {
        json_decref(directive->options[compiler]);
        json_decref(directive->changes[compiler]);
    }
    g_free(directive);
}

void jt_directives_free(JtDirectives *directives)
{
    g_free(directives->text);
    g_free(directives->unseen);
    g_array_unref(directives->flags);
    g_ptr_array_unref(directives->stack);
    g_clear_pointer(&directives->fallback, free_directive);
    g_free(directives);
}

/* The JVM prints the patterns last first. */
static void read_patterns(JtDirective *directive, const char *list)
{
    g_auto(GStrv) items = g_strsplit(list, ", ", -1);
    for (guint i = g_strv_length(items); i-- > 0;) {
        if (g_str_has_prefix(items[i], JT_TAG_CLASS "."))
            g_ptr_array_add(directive->tags, g_strdup(items[i] + strlen(JT_TAG_CLASS ".")));
        else
            g_ptr_array_add(directive->patterns, jt_pattern_from_jvm(items[i]));
    }
}

static void read_inlining(json_t *options, const char *list)
{
    g_auto(GStrv) items = g_strsplit(list, ", ", -1);
    json_t *rules = json_array();
    for (char **item = items; *item && **item; item++) {
        g_autoptr(JtPattern) pattern = jt_pattern_from_jvm(*item + 1);
        g_autofree char *spelled = jt_pattern_for_jvm(pattern);
        g_autofree char *rule = g_strdup_printf("%c%s", **item, spelled);
        json_array_append_new(rules, jt_json_text(rule));
    }
    json_object_set_new(options, "inline", rules);
}

static json_t *option_value(const char *text)
{
    gint64 number = 0;
    if (g_str_equal(text, "true") || g_str_equal(text, "false"))
        return json_boolean(*text == 't');
    return g_ascii_string_to_signed(text, 10, G_MININT64, G_MAXINT64, &number, NULL) ? json_integer(number)
                                                                                     : jt_json_text(text);
}

static void read_options(json_t *options, char *line)
{
    for (char *name = NULL; (name = jt_next_word(&line));) {
        char *value = strchr(name, ':');
        if (!value)
            continue;
        *value++ = '\0';
        /* A list of intrinsics may be parted by blanks. */
        while (*line && strcspn(line, ": ") == strcspn(line, " ")) {
            line[-1] = ',';
            jt_next_word(&line);
        }
        json_object_set_new(options, name, option_value(value));
    }
}

static void find_changes(JtDirective *directive, const JtDirective *fallback)
{
    for (int compiler = 0; compiler < JT_COMPILER_COUNT; compiler++) {
        directive->enabled[compiler] = json_is_true(json_object_get(directive->options[compiler], "Enable"));
        const char *name = NULL;
        json_t *value = NULL;
        json_object_foreach (directive->options[compiler], name, value) {
            if (!g_str_equal(name, "Enable") && !json_equal(value, json_object_get(fallback->options[compiler], name)))
                json_object_set(directive->changes[compiler], name, value);
        }
    }
}

JtDirectives *jt_directives_parse(const char *reply, GError **error)
{
    g_autoptr(JtDirectives) directives = g_new0(JtDirectives, 1);
    GPtrArray *stack = directives->stack = g_ptr_array_new_with_free_func(free_directive);
    directives->text = g_strdup(reply);
    directives->flags = jt_ceilings_new();
    g_autofree char *copy = g_strdup(reply);
    JtDirective *current = NULL;
    JtCompiler compiler = JT_C1;
    bool is_default = false;
    for (char *cursor = copy, *line = NULL; (line = jt_next_line(&cursor));) {
        line += strspn(line, " ");
        if (g_str_has_prefix(line, "Directive:")) {
            if (stack->len > JT_MAX_DIRECTIVES)
                return jt_fail_null(error, JT_ERROR_MALFORMED, "the JVM lists more than %d directives",
                                    JT_MAX_DIRECTIVES);
            g_ptr_array_add(stack, current = new_directive());
            is_default = g_str_has_suffix(line, "(default)");
        } else if (g_str_equal(line, "c1 directives:") || g_str_equal(line, "c2 directives:")) {
            compiler = line[1] == '1' ? JT_C1 : JT_C2;
        } else if (current && g_str_has_prefix(line, "matching: ")) {
            read_patterns(current, line + strlen("matching: "));
        } else if (current && g_str_has_prefix(line, "inline: ") && !g_str_equal(line, "inline: -")) {
            read_inlining(current->options[compiler], line + strlen("inline: "));
        } else if (current && g_str_has_prefix(line, "Enable:")) {
            read_options(current->options[compiler], line);
        }
    }
    if (!is_default || !json_object_get(current->options[JT_C2], "Exclude"))
        return jt_fail_null(error, JT_ERROR_MALFORMED, "the JVM's list of directives was cut off; try again");
    for (guint i = 0; i < stack->len; i++)
        find_changes(stack->pdata[i], current);
    directives->fallback = g_ptr_array_steal_index(stack, stack->len - 1);
    while (directives->movable < stack->len && ((JtDirective *)stack->pdata[directives->movable])->tags->len)
        directives->movable++;
    return g_steal_pointer(&directives);
}

GArray *jt_directives_ceilings(const JtDirectives *directives)
{
    GArray *ceilings = jt_ceilings_new();
    for (guint i = 0; i < directives->stack->len; i++) {
        const JtDirective *directive = directives->stack->pdata[i];
        for (guint tag = 0; directive->patterns->len == 1 && tag < MIN(directive->tags->len, JT_KIND_COUNT); tag++) {
            JtCeiling ceiling = {
                .pattern = directive->patterns->pdata[0],
                .compiler = directive->enabled[JT_C2] ? JT_C2 : JT_C1,
                .buried = i >= directives->movable,
            };
            if (jt_ceiling_read_tag(directive->tags->pdata[tag], &ceiling) && !jt_ceilings_find(ceilings, &ceiling))
                jt_ceilings_append(ceilings, &ceiling);
        }
    }
    return ceilings;
}

const JtDirective *jt_directives_match(const JtDirectives *directives, const JtPattern *method, JtCompiler compiler)
{
    for (guint i = 0; i < directives->stack->len; i++) {
        const JtDirective *directive = directives->stack->pdata[i];
        for (guint k = 0; directive->enabled[compiler] && k < directive->patterns->len; k++)
            if (jt_pattern_matches(directive->patterns->pdata[k], method))
                return directive;
    }
    return NULL;
}

double jt_directive_limit(const JtDirective *directive, JtCompiler compiler, JtKind kind)
{
    const char *option = jt_kinds[kind].option;
    bool tagged = false; /* jittop's value may equal the default */
    for (guint i = 0; i < directive->tags->len; i++)
        tagged |= g_str_has_prefix(directive->tags->pdata[i], jt_kinds[kind].name);
    const json_t *value = json_object_get((tagged ? directive->options : directive->changes)[compiler], option);
    if (!directive->enabled[compiler] || (kind == JT_NODES && compiler == JT_C1))
        return NAN;
    if (json_is_true(value))
        return 1;
    return json_is_integer(value) ? json_number_value(value) : NAN;
}

JtLimits jt_directives_limits(const JtDirectives *directives, const char *method, const char *compiler_name)
{
    if (g_strcmp0(compiler_name, "jvmci") == 0)
        return (JtLimits){NAN, NAN, false};
    JtCompiler compiler = g_strcmp0(compiler_name, "c2") == 0 ? JT_C2 : JT_C1;
    g_autoptr(JtPattern) pattern =
        directives->stack->len || directives->flags->len ? jt_pattern_from_jvm(method) : NULL;
    const JtDirective *directive = pattern ? jt_directives_match(directives, pattern, compiler) : NULL;
    double limits[JT_KIND_COUNT];
    for (int kind = 0; kind < JT_KIND_COUNT; kind++) {
        limits[kind] = directive ? fabs(jt_directive_limit(directive, compiler, kind)) : NAN;
        if (pattern && isnan(limits[kind]))
            limits[kind] = jt_flags_limit(directives->flags, pattern, compiler, kind);
    }
    return (JtLimits){limits[JT_MEMORY], limits[JT_NODES], limits[JT_EXCLUDE] > 0};
}

char *jt_directive_describe(const JtDirective *directive)
{
    GString *text = g_string_new(NULL);
    for (guint i = 0; i < directive->patterns->len; i++) {
        g_autofree char *pattern = jt_pattern_display(directive->patterns->pdata[i]);
        g_string_append_printf(text, "%s%s", i ? ", " : "", pattern);
    }
    return g_string_free(text, FALSE);
}
