#include "core/runtime/hotspot/launch/options.h"

#include "core/model/pattern.h"
#include "core/runtime/hotspot/replies/command_levels.h"

#include <string.h>

#define LONGEST_OPTION 1024
#define WITHHELD "(a file)"
#define COMMAND "CompileCommand"
#define NAME_CHARACTERS G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "_"
#define PATTERN_CHARACTERS NAME_CHARACTERS "$*./:,;()[<>+- "

static const char *const plain_options[] = {"-Xint", "-Xcomp", "-Xmixed", "-Xbatch", "-Xnoclassgc", NULL};
static const char *const size_options[] = {"-Xmx", "-Xms", "-Xmn", "-Xss", NULL};
/* Flags that start so only make the JVM tell more, or permit other flags. */
static const char *const idle_prefixes[] = {"Print", "Log", "Trace", "Unlock", "HeapDump", "FlightRecorder", NULL};
/* Any other value that is no number may be a path, a command or a password. */
static const char *const worded_flags[] = {
    "CompileOnly",
    "CompilationMode",
    "ControlIntrinsic",
    "DisableIntrinsic",
    "ShenandoahGCMode",
    "ShenandoahGCHeuristics",
    NULL,
};
/* That one of these is given matters, but its path is not kept. */
static const char *const file_flags[] = {"CompileCommandFile", "CompilerDirectivesFile", "Flags", NULL};

static const struct {
    const char *command;
    JtFlagEffect effect;
} effects[] = {
    {"exclude", JT_FLAG_EXCLUDES},
    {"dontinline", JT_FLAG_FORBIDS_INLINING},
    {"inline", JT_FLAG_FORCES_INLINING},
};

static void clear_flag(void *data)
{
    JtFlag *flag = data;
    g_free(flag->option);
    g_free(flag->name);
    g_free(flag->value);
    g_free(flag->methods);
}

GArray *jt_flag_list_new(void)
{
    GArray *list = g_array_new(FALSE, FALSE, sizeof(JtFlag));
    g_array_set_clear_func(list, clear_flag);
    return list;
}

static bool consists_of(const char *text, const char *characters)
{
    return *text && !text[strspn(text, characters)];
}

/* Such as 15, -1, 0.5 or 512m. */
static bool is_number(const char *text)
{
    text += *text == '-';
    size_t digits = strspn(text, G_CSET_DIGITS ".");
    return digits > 0 && (!text[digits] || (strchr("kKmMgGtT", text[digits]) && !text[digits + 1]));
}

static const char *find_prefix(const char *const *prefixes, const char *text)
{
    while (*prefixes && !g_str_has_prefix(text, *prefixes))
        prefixes++;
    return *prefixes;
}

static bool read_x_option(const char *option, JtFlag *flag)
{
    const char *size = find_prefix(size_options, option);
    if (size && is_number(option + strlen(size)))
        *flag = (JtFlag){.name = g_strdup(size + 1), .value = g_strdup(option + strlen(size))};
    else if (g_strv_contains(plain_options, option))
        *flag = (JtFlag){.name = g_strdup(option + 1), .value = g_strdup("true")};
    else
        return false;
    flag->option = g_strdup(option);
    return true;
}

static JtFlagEffect effect_of_exclusion(unsigned levels)
{
    switch (levels) {
    case 0:
        return JT_FLAG_OTHER;
    case JT_C1_LEVELS:
        return JT_FLAG_EXCLUDES_FROM_C1;
    case JT_C2_LEVEL:
        return JT_FLAG_EXCLUDES_FROM_C2;
    case JT_ALL_LEVELS:
        return JT_FLAG_EXCLUDES;
    default:
        return JT_FLAG_EXCLUDES_FROM_SOME;
    }
}

/* `exclude,a.B::c`, `exclude a/B.c` and `exclude,a/B,c` all say the same, and get one spelling. */
static char *respell_command(const char *value, JtFlag *flag)
{
    g_auto(GStrv) words = g_strsplit_set(value, ", ", 3);
    if (!words[0] || !words[1] || !*words[1])
        return NULL; /* such as `quiet` */
    const char *rest = words[2] ? words[2] : "";
    for (size_t i = 0; i < G_N_ELEMENTS(effects); i++)
        if (g_ascii_strcasecmp(words[0], effects[i].command) == 0 && !g_str_equal(rest, "false"))
            flag->effect = effects[i].effect;
    if (flag->effect == JT_FLAG_OTHER)
        return g_strdup(value);
    bool names_only_class = !strpbrk(words[1], ".:");
    g_autofree char *text = NULL;
    if (names_only_class)
        text = g_strconcat(words[1], "::", rest, NULL);
    else
        text = g_strconcat(words[1], *rest == '(' ? rest : "", NULL);
    g_autoptr(JtPattern) pattern = jt_pattern_from_jvm(text);
    flag->methods = jt_pattern_display(pattern);
    g_autofree char *command = g_ascii_strdown(words[0], -1);
    return g_strconcat(command, ",", flag->methods, NULL);
}

/* A command for all levels is spelt without them, as it is before JDK 27. */
static char *read_command(const char *value, JtFlag *flag)
{
    g_autofree char *bare = g_strdup(value);
    unsigned levels = jt_command_cut_levels(bare);
    g_autofree char *command = respell_command(bare, flag);
    if (!command || levels == JT_ALL_LEVELS)
        return g_steal_pointer(&command);
    if (flag->effect == JT_FLAG_EXCLUDES)
        flag->effect = effect_of_exclusion(levels);
    if (flag->effect == JT_FLAG_OTHER)
        g_clear_pointer(&flag->methods, g_free);
    return g_strdup_printf("%s,%u", command, jt_levels_as_digits(levels));
}

static char *read_value(const char *name, const char *value, JtFlag *flag)
{
    if (g_strv_contains(file_flags, name))
        return g_strdup(WITHHELD);
    if (!consists_of(value, PATTERN_CHARACTERS))
        return NULL;
    if (g_str_equal(name, COMMAND))
        return read_command(value, flag);
    return is_number(value) || g_strv_contains(worded_flags, name) ? g_strdup(value) : NULL;
}

static bool read_xx_option(const char *option, JtFlag *flag)
{
    const char *text = option + strlen("-XX:");
    bool is_switch = *text == '+' || *text == '-';
    const char *start = text + is_switch;
    g_autofree char *name = g_strndup(start, strspn(start, NAME_CHARACTERS));
    const char *rest = start + strlen(name);
    if (!*name || find_prefix(idle_prefixes, name) || *rest != (is_switch ? '\0' : '='))
        return false;
    if (is_switch) {
        flag->value = g_strdup(*text == '+' ? "true" : "false");
        flag->option = g_strdup(option);
    } else {
        flag->value = read_value(name, rest + 1, flag);
        if (!flag->value)
            return false;
        flag->option = g_strconcat("-XX:", name, "=", flag->value, NULL);
    }
    flag->adds_up = g_str_equal(name, COMMAND) || g_str_equal(name, "CompileOnly");
    flag->name = g_steal_pointer(&name);
    return true;
}

static bool overrides(const JtFlag *later, const JtFlag *earlier)
{
    return g_str_equal(later->name, earlier->name) && (!later->adds_up || g_str_equal(later->value, earlier->value));
}

static bool asks_for_c1_alone(const JtFlag *flag)
{
    static const char *const options[] = {
        "-XX:TieredStopAtLevel=1",
        "-XX:TieredStopAtLevel=2",
        "-XX:TieredStopAtLevel=3",
        "-XX:CompilationMode=quick-only",
        NULL,
    };
    return g_strv_contains(options, flag->option);
}

/* What such a flag does without tiered compilation depends on the release, so then nothing is claimed. */
static void mark_c2_switches(GArray *list)
{
    bool is_tiered = true;
    for (guint i = 0; i < list->len; i++)
        if (g_str_equal(g_array_index(list, JtFlag, i).option, "-XX:-TieredCompilation"))
            is_tiered = false;
    for (guint i = 0; i < list->len; i++) {
        JtFlag *flag = &g_array_index(list, JtFlag, i);
        if (asks_for_c1_alone(flag))
            flag->effect = is_tiered ? JT_FLAG_SWITCHES_OFF_C2 : JT_FLAG_OTHER;
    }
}

void jt_flag_list_add(GArray *list, const char *option)
{
    if (list->len >= JT_MOST_FLAGS || strlen(option) > LONGEST_OPTION)
        return;
    JtFlag flag = {0};
    bool is_kept = g_str_has_prefix(option, "-XX:") ? read_xx_option(option, &flag) : read_x_option(option, &flag);
    if (!is_kept)
        return;
    for (guint i = list->len; i-- > 0;)
        if (overrides(&flag, &g_array_index(list, JtFlag, i)))
            g_array_remove_index(list, i);
    g_array_append_val(list, flag);
    if (asks_for_c1_alone(&flag) || g_str_equal(flag.name, "TieredCompilation"))
        mark_c2_switches(list);
}

/* A value can hold blanks, so an option ends only where the next begins. */
void jt_flag_list_add_joined(GArray *list, const char *options)
{
    while (*options) {
        const char *next = strstr(options, " -");
        size_t length = next ? (size_t)(next - options) : strlen(options);
        g_autofree char *option = g_strndup(options, length);
        jt_flag_list_add(list, g_strstrip(option));
        options += length + (next != NULL);
    }
}
