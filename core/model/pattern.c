#include "core/model/pattern.h"

#include "core/model/method.h"

#include <string.h>

/* HotSpot's parser reads into buffers of these sizes. */
#define MAX_NAME 255
#define MAX_SIGNATURE 1022

static JtGlob glob_of(const char *start, size_t length)
{
    JtGlob glob = {.open_start = length && *start == '*', .open_end = length && start[length - 1] == '*'};
    size_t stars = MIN(length, (size_t)glob.open_start + glob.open_end);
    glob.text = g_strndup(start + glob.open_start, length - stars);
    return glob;
}

JtPattern *jt_pattern_from_jvm(const char *text)
{
    g_autofree char *name = jt_method_canonical(text);
    const char *separator = strstr(name, "::");
    const char *method = separator ? separator + 2 : "";
    JtPattern *pattern = g_new(JtPattern, 1);
    pattern->class = glob_of(name, separator ? (size_t)(separator - name) : strlen(name));
    pattern->method = glob_of(method, strcspn(method, "("));
    pattern->signature = g_strdup(strchr(method, '('));
    for (char *at = pattern->class.text; *at; at++) {
        if (g_str_has_prefix(at, "/0x"))
            *at = '+';
        else if (*at == '.')
            *at = '/';
    }
    return pattern;
}

JtPattern *jt_pattern_copy(const JtPattern *pattern)
{
    JtPattern *copy = g_memdup2(pattern, sizeof *pattern);
    copy->class.text = g_strdup(pattern->class.text);
    copy->method.text = g_strdup(pattern->method.text);
    copy->signature = g_strdup(pattern->signature);
    return copy;
}

void jt_pattern_free(JtPattern *pattern)
{
    g_free(pattern->class.text);
    g_free(pattern->method.text);
    g_free(pattern->signature);
    g_free(pattern);
}

static void append_glob(GString *out, const JtGlob *glob)
{
    if (glob->open_start)
        g_string_append_c(out, '*');
    g_string_append(out, glob->text);
    if (glob->open_end && *glob->text)
        g_string_append_c(out, '*');
}

static char *spell(const JtPattern *pattern, char between_packages, const char *before_method)
{
    GString *out = g_string_new(NULL);
    append_glob(out, &pattern->class);
    g_strdelimit(out->str, "/", between_packages);
    g_string_append(out, before_method);
    append_glob(out, &pattern->method);
    if (pattern->signature)
        g_string_append(out, pattern->signature);
    return g_string_free(out, FALSE);
}

char *jt_pattern_display(const JtPattern *pattern)
{
    return spell(pattern, '.', "::");
}

char *jt_pattern_for_jvm(const JtPattern *pattern)
{
    return spell(pattern, '/', ".");
}

/* How much of a name HotSpot's parser takes. Its JSON reader knows no escapes, and its symbols are not UTF-8
 * beyond three bytes. */
static size_t usable_length(const char *name, const char *forbidden)
{
    const char *at = name;
    while ((guchar)*at > ' ' && *at != 0x7F && (guchar)*at < 0xF0 && !strchr("\"\\,.:*", *at) &&
           !strchr(forbidden, *at))
        at++;
    return at - name;
}

static const char *forbidden_in_method(const char *name)
{
    return g_str_equal(name, "<init>") || g_str_equal(name, "<clinit>") ? "" : "()[]<>/;";
}

static bool check_name(const JtGlob *glob, const char *what, const char *forbidden, GError **error)
{
    const char *bad = glob->text + usable_length(glob->text, forbidden);
    if (!*glob->text && !glob->open_start)
        return jt_fail(error, JT_ERROR_USAGE, "it has no %s name; write * for any", what);
    if (*bad == '*')
        return jt_fail(error, JT_ERROR_USAGE, "HotSpot takes * only at the start or the end of the %s name", what);
    if (*bad)
        return jt_fail(error, JT_ERROR_USAGE,
                       "HotSpot does not take '%.*s' in a %s name; end the name before it with *",
                       g_utf8_skip[(guchar)*bad], bad, what);
    return strlen(glob->text) + glob->open_start + glob->open_end <= MAX_NAME ||
           jt_fail(error, JT_ERROR_USAGE, "HotSpot takes %d bytes of a %s name; end it sooner with *", MAX_NAME, what);
}

static bool is_descriptor(const char *signature)
{
    return strlen(signature) <= MAX_SIGNATURE && !signature[usable_length(signature, "")] &&
           g_regex_match_simple("^\\((\\[*+([BCDFIJSZ]|L[^;()]++;))*+(\\)(V|\\[*+([BCDFIJSZ]|L[^;()]++;))?)?$",
                                signature, 0, 0);
}

static char *replace(char *text, const char *regex, const char *replacement)
{
    g_autofree char *old = text;
    g_autoptr(GRegex) compiled = g_regex_new(regex, 0, 0, NULL);
    return g_regex_replace(compiled, old, -1, 0, replacement, 0, NULL);
}

/* Drops what surrounds a method where it is usually copied from: a stack trace, a log line or a profiler. */
static char *strip_surroundings(const char *text)
{
    char *bare = g_strstrip(g_utf8_make_valid(text, -1));
    bare = replace(bare, "( @ -?\\d+)? \\((\\d+ bytes|native)\\)$", "");
    bare = replace(bare, "^(at )?(([\\w.]+//|[a-z]\\w*(\\.\\w+)+(@[\\w.-]+)?/)(?=\\w+\\.))?", "");
    return replace(bare, "\\(([\\w.]+@[\\w.+-]+/)?([\\w$-]+\\.\\w+(:\\d+)?|Native Method|Unknown Source)\\)$", "");
}

static bool check_pattern(const JtPattern *pattern, const char *bare, GError **error)
{
    if (!strstr(bare, "::") && g_regex_match_simple("^([a-z]\\w*[./])+[A-Z][\\w$]*$|^[^.]+$", bare, 0, 0))
        return jt_fail(error, JT_ERROR_USAGE, "it names no method; write %s::* for a whole class, or Class::method",
                       bare);
    if (!check_name(&pattern->class, "class", "()[]<>;", error) ||
        !check_name(&pattern->method, "method", forbidden_in_method(pattern->method.text), error))
        return false;
    return !pattern->signature || is_descriptor(pattern->signature) ||
           jt_fail(error, JT_ERROR_USAGE,
                   "its signature is not a descriptor such as (ILjava/lang/String;)V; leave it out to match every "
                   "overload");
}

JtPattern *jt_pattern_parse(const char *text, GError **error)
{
    g_autofree char *bare = strip_surroundings(text);
    bare = replace(bare, "^([^:]+)#", "\\1::");
    bare = replace(bare, "^([^:]*[./])\\*\\*$", "\\1*");
    /* `*` is everything, and `com.acme.*` is a package, though HotSpot would read a class `com.acme`. */
    if (g_regex_match_simple("^(([a-z]\\w*\\.)+|(\\w+/)+)?\\*$", bare, 0, 0)) {
        g_autofree char *package = bare;
        bare = g_strconcat(package, "::*", NULL);
    }
    g_autoptr(JtPattern) pattern = jt_pattern_from_jvm(bare);
    if (check_pattern(pattern, bare, error))
        return g_steal_pointer(&pattern);
    g_prefix_error(error, "wrong pattern '%s': ", text);
    return NULL;
}

static void cut_to_usable(JtGlob *glob, const char *forbidden)
{
    size_t length = usable_length(glob->text, forbidden);
    if (!glob->text[length] && length <= MAX_NAME)
        return;
    length = MIN(length, MAX_NAME - 2);
    while ((glob->text[length] & 0xC0) == 0x80) /* inside a character */
        length--;
    glob->text[length] = '\0';
    glob->open_end = true;
    glob->open_start |= length == 0;
}

/* HotSpot takes a method with a signature for one of its own options if they share a name. */
static bool names_an_option(const char *name)
{
    g_autofree char *lower = g_ascii_strdown(name, -1);
    const char *const options[] = {"help",  "quiet",   "log",    "print", "inline", "dontinline", "blackhole",
                                   "break", "exclude", "option", "bool",  "double", "vectorize",  NULL};
    return g_strv_contains(options, lower);
}

char *jt_pattern_text_for_method(const char *method)
{
    g_autoptr(JtPattern) pattern = jt_pattern_from_jvm(method);
    cut_to_usable(&pattern->class, "()[]<>;");
    cut_to_usable(&pattern->method, forbidden_in_method(pattern->method.text));
    if (pattern->signature && (!is_descriptor(pattern->signature) || names_an_option(pattern->method.text)))
        g_clear_pointer(&pattern->signature, g_free);
    return jt_pattern_display(pattern);
}

static bool glob_covers(const JtGlob *wide, const JtGlob *narrow)
{
    if (wide->open_start && wide->open_end)
        return strstr(narrow->text, wide->text) != NULL;
    if (wide->open_end)
        return !narrow->open_start && g_str_has_prefix(narrow->text, wide->text);
    if (wide->open_start)
        return !narrow->open_end && g_str_has_suffix(narrow->text, wide->text);
    return !narrow->open_start && !narrow->open_end && g_str_equal(narrow->text, wide->text);
}

static JtGlob signature_glob(const JtPattern *pattern)
{
    return (JtGlob){.text = pattern->signature ? pattern->signature : (char *)"", .open_end = true};
}

bool jt_pattern_matches(const JtPattern *pattern, const JtPattern *method)
{
    return glob_covers(&pattern->class, &method->class) && glob_covers(&pattern->method, &method->method) &&
           (!pattern->signature || !method->signature || g_str_has_prefix(method->signature, pattern->signature));
}

bool jt_pattern_covers(const JtPattern *wide, const JtPattern *narrow)
{
    return jt_pattern_matches(wide, narrow) && (!wide->signature || narrow->signature);
}

bool jt_pattern_equal(const JtPattern *a, const JtPattern *b)
{
    return jt_pattern_covers(a, b) && jt_pattern_covers(b, a);
}

/* *both borrows its text. */
static JtOverlap glob_intersect(JtGlob a, JtGlob b, JtGlob *both)
{
    *both = glob_covers(&a, &b) ? b : a;
    if (glob_covers(&a, &b) || glob_covers(&b, &a))
        return JT_OVERLAPPING;
    bool exact = (!a.open_start && !a.open_end) || (!b.open_start && !b.open_end);
    bool same_anchor = (!a.open_start && !b.open_start) || (!a.open_end && !b.open_end);
    return exact || same_anchor ? JT_DISJOINT : JT_OVERLAP_INEXPRESSIBLE;
}

JtOverlap jt_pattern_intersect(const JtPattern *a, const JtPattern *b, JtPattern **both)
{
    JtPattern common;
    JtGlob signature;
    JtOverlap class = glob_intersect(a->class, b->class, &common.class);
    JtOverlap method = glob_intersect(a->method, b->method, &common.method);
    JtOverlap overloads = glob_intersect(signature_glob(a), signature_glob(b), &signature);
    if (class == JT_DISJOINT || method == JT_DISJOINT || overloads == JT_DISJOINT)
        return JT_DISJOINT;
    if (class == JT_OVERLAP_INEXPRESSIBLE || method == JT_OVERLAP_INEXPRESSIBLE)
        return JT_OVERLAP_INEXPRESSIBLE;
    common.signature = *signature.text ? signature.text : NULL;
    *both = jt_pattern_copy(&common);
    return JT_OVERLAPPING;
}
