#include "plugins/ceilings/flags.h"

#include "core/model/text.h"

#include <math.h>
#include <string.h>

#define FLAG "-XX:CompileCommand="
#define MAX_FLAGS 1000

static int kind_of(const char *option)
{
    for (int kind = 0; kind < JT_KIND_COUNT; kind++)
        if (g_ascii_strcasecmp(option, jt_kinds[kind].option) == 0)
            return kind;
    return -1;
}

/* `exclude,PATTERN`, `MemLimit,PATTERN,40m~stop`, `MaxNodeLimit,PATTERN,9` or `option,PATTERN,intx,MaxNodeLimit,9`.
 * A comma or a blank may also part the pattern's class from its method. */
static void add_command(GArray *flags, const char *command)
{
    g_auto(GStrv) words = g_strsplit_set(command, ", ", 8);
    int count = (int)g_strv_length(words);
    bool generic = count >= 5 && g_ascii_strcasecmp(words[0], "option") == 0;
    int kind = count >= 2 ? kind_of(words[generic ? count - 2 : 0]) : -1;
    int pattern_words = count - 1 - (generic ? 3 : kind != JT_EXCLUDE);
    if (kind < 0 || pattern_words < 1)
        return;
    JtCeiling ceiling = {.kind = kind, .value = 1, .bailouts = NAN};
    words[count - 1][strcspn(words[count - 1], "~")] = '\0';
    if (kind != JT_EXCLUDE &&
        (!jt_parse(jt_kinds[kind].unit, words[count - 1], &ceiling.value, NULL) || ceiling.value < 1))
        return;
    g_autofree char *text = pattern_words > 1 ? g_strconcat(words[1], "::", words[2], NULL) : g_strdup(words[1]);
    g_autoptr(JtPattern) pattern = jt_pattern_from_jvm(text);
    ceiling.pattern = pattern;
    for (ceiling.compiler = kind == JT_NODES ? JT_C2 : JT_C1; ceiling.compiler < JT_COMPILER_COUNT; ceiling.compiler++)
        jt_ceilings_prepend(flags, &ceiling);
}

GArray *jt_flags_parse(const char *reply)
{
    GArray *flags = jt_ceilings_new();
    for (const char *at = jt_after(reply, FLAG); at && flags->len < MAX_FLAGS; at = jt_after(at, FLAG)) {
        const char *next = strstr(at, " -XX:");
        g_autofree char *command = g_strstrip(next ? g_strndup(at, next - at) : g_strdup(at));
        add_command(flags, command);
    }
    return flags;
}

double jt_flags_limit(const GArray *flags, const JtPattern *pattern, JtCompiler compiler, JtKind kind)
{
    for (guint i = 0; flags && i < flags->len; i++) {
        const JtCeiling *flag = &g_array_index(flags, JtCeiling, i);
        if (flag->kind == kind && flag->compiler == compiler && jt_pattern_covers(flag->pattern, pattern))
            return flag->value;
    }
    return NAN;
}
