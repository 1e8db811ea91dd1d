#include "core/runtime/hotspot/limits/flags.h"

#include "core/model/text.h"
#include "core/runtime/hotspot/replies/command_levels.h"

#include <math.h>
#include <string.h>

#define FLAG "-XX:CompileCommand="
#define FILE_FLAG "-XX:CompileCommandFile="
#define MAX_FLAGS 1000

static int kind_of(const char *option)
{
    for (int kind = 0; kind < JT_KIND_COUNT; kind++)
        if (g_ascii_strcasecmp(option, jt_kinds[kind].option) == 0)
            return kind;
    return -1;
}

static char **split_words(char *command)
{
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    g_strdelimit(command, ",\t\n\v\f\r", ' ');
    for (char *cursor = command, *word = NULL; (word = jt_next_word(&cursor));)
        g_strv_builder_add(words, word);
    return g_strv_builder_end(words);
}

/* `exclude,PATTERN[,LEVELS]`, `MemLimit,PATTERN,40m~stop`, `MaxNodeLimit,PATTERN,9` or
 * `option,PATTERN,intx,MaxNodeLimit,9`. A comma or a blank may also part the pattern's class, method and signature. */
static void add_command(GArray *flags, char *command)
{
    unsigned levels = jt_command_cut_levels(command);
    g_auto(GStrv) words = split_words(command);
    int count = (int)g_strv_length(words);
    bool generic = count >= 5 && g_ascii_strcasecmp(words[0], "option") == 0;
    int kind = -1;
    if (count >= 2)
        kind = kind_of(words[generic ? count - 2 : 0]);
    int pattern_words = count - 1 - (generic ? 3 : kind != JT_EXCLUDE);
    if (kind < 0 || pattern_words < 1)
        return;
    JtCeiling ceiling = {.kind = kind, .value = 1, .bailouts = NAN};
    words[count - 1][strcspn(words[count - 1], "~")] = '\0';
    if (kind != JT_EXCLUDE &&
        (!jt_parse(jt_kinds[kind].unit, words[count - 1], &ceiling.value, NULL) || ceiling.value < 1))
        return;
    g_autoptr(GString) text = g_string_new(words[1]);
    for (int i = 2; i <= pattern_words; i++)
        g_string_append_printf(text, "%s%s", *words[i] == '(' ? "" : "::", words[i]);
    g_autoptr(JtPattern) pattern = jt_pattern_from_jvm(text->str);
    ceiling.pattern = pattern;
    for (ceiling.compiler = kind == JT_NODES ? JT_C2 : JT_C1; ceiling.compiler < JT_COMPILER_COUNT;
         ceiling.compiler++) {
        unsigned own = ceiling.compiler == JT_C1 ? JT_C1_LEVELS : JT_C2_LEVEL;
        if ((levels & own) == own)
            jt_ceilings_prepend(flags, &ceiling);
    }
}

/* A value may hold blanks, so it runs to the next flag. */
static char *value_at(const char *at)
{
    const char *next = strstr(at, " -XX:");
    return g_strstrip(next ? g_strndup(at, next - at) : g_strdup(at));
}

GArray *jt_flags_parse(const char *reply, char *file)
{
    GArray *flags = jt_ceilings_new();
    for (const char *at = jt_after(reply, FLAG); at && flags->len < MAX_FLAGS; at = jt_after(at, FLAG)) {
        g_autofree char *command = value_at(at);
        add_command(flags, command);
    }
    for (char *line = NULL; file && flags->len < MAX_FLAGS && (line = jt_next_line(&file));)
        add_command(flags, g_strchug(line));
    return flags;
}

char *jt_flags_file(const char *reply)
{
    const char *at = jt_after(reply, FILE_FLAG);
    return at && *at != ' ' ? value_at(at) : NULL;
}

bool jt_flags_leave_c1_out(const char *reply)
{
    return strstr(reply, "-XX:-TieredCompilation") || strstr(reply, "-XX:CompilationMode=high-only");
}

bool jt_flags_replace_c2(const char *reply)
{
    if (!strstr(reply, "UseJVMCICompiler"))
        return false; /* which spares most runs of jittop their only regular expression */
    return g_regex_match_simple("-XX:\\+UseJVMCICompiler|bool UseJVMCICompiler +:?= true", reply, G_REGEX_RAW, 0);
}

bool jt_flags_may_replace_c2(const char *reply)
{
    return strstr(reply, "-XX:+EnableJVMCIProduct") != NULL;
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
