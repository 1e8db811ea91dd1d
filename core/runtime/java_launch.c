#include "core/runtime/java_launch.h"

#include "core/model/text.h"
#include "core/os/sandbox.h"

#include <errno.h>
#include <string.h>

#define OPTION_FILE_LIMIT (4 << 20)
#define MAX_OPTION_FILES 16

static bool takes_a_value(const char *option)
{
    static const char *const options[] = {
        "-cp",
        "-classpath",
        "--class-path",
        "-p",
        "--module-path",
        "--add-modules",
        "--add-opens",
        "--add-exports",
        "--add-reads",
        "--source",
        "--patch-module",
        "--upgrade-module-path",
        "--limit-modules",
        "--enable-native-access",
        NULL,
    };
    return g_strv_contains(options, option);
}

/* After an @file, which may have named the main class, a word may be the program's argument, and so a secret. */
static bool is_surely_a_class(const char *word)
{
    return g_regex_match_simple("^([a-z][a-z0-9_.]*/)?([a-z][a-z0-9_]*\\.)+[A-Z][A-Za-z0-9_$]*$", word, G_REGEX_RAW, 0);
}

char *jt_launch_name(char *const *arguments)
{
    bool has_file = false;
    for (char *const *at = arguments[0] ? arguments + 1 : arguments; *at; at++) {
        has_file |= **at == '@';
        if (takes_a_value(*at) && at[1])
            at++;
        else if (!**at || **at == '-' || **at == '@')
            continue;
        else if (g_str_has_suffix(*at, ".jar") || g_str_has_suffix(*at, ".war") || g_str_has_suffix(*at, ".java"))
            return g_path_get_basename(*at);
        else
            return !has_file || is_surely_a_class(*at) ? g_strdup(*at) : NULL;
    }
    return NULL;
}

typedef struct {
    const JtProcess *process;
    GPtrArray *options;
    int files;
} Reader;

static bool add_option(Reader *reader, const char *option, GError **error);

static bool add_words(Reader *reader, const char *text, GError **error)
{
    g_autofree char *copy = g_strdelimit(g_strdup(text ? text : ""), "\"'", ' ');
    for (char *lines = copy, *line = NULL; (line = jt_next_line(&lines));)
        for (const char *word = NULL; (word = jt_next_word(&line)) && *word != '#';)
            if (!add_option(reader, word, error))
                return false;
    return true;
}

static bool add_option(Reader *reader, const char *option, GError **error)
{
    static const char *const file_options[] = {"@", "-XX:VMOptionsFile=", "-XX:Flags="};
    g_ptr_array_add(reader->options, g_strdup(option));
    for (size_t i = 0; i < G_N_ELEMENTS(file_options); i++) {
        if (!g_str_has_prefix(option, file_options[i]))
            continue;
        const char *path = option + strlen(file_options[i]);
        errno = ELOOP;
        g_autofree char *text =
            reader->files++ < MAX_OPTION_FILES ? jt_sandbox_read(reader->process, path, OPTION_FILE_LIMIT) : NULL;
        if (!text)
            return jt_fail(error, JT_ERROR_FAILED, "its option file %s cannot be read (%s)", path, g_strerror(errno));
        return add_words(reader, text, error);
    }
    return true;
}

GPtrArray *jt_launch_options(const JtProcess *process, GError **error)
{
    g_auto(GStrv) arguments = jt_process_strings(process, "cmdline");
    g_auto(GStrv) environment = jt_process_strings(process, "environ");
    if (!arguments || !environment)
        return jt_fail_null(error, JT_ERROR_PERMISSION, "its environment cannot be read");
    g_autoptr(GPtrArray) options = g_ptr_array_new_with_free_func(g_free);
    Reader reader = {process, options, 0};
    bool read = add_words(&reader, g_environ_getenv(environment, "JAVA_TOOL_OPTIONS"), error) &&
                add_words(&reader, g_environ_getenv(environment, "JDK_JAVA_OPTIONS"), error);
    for (char **argument = arguments; read && *argument; argument++)
        read = add_option(&reader, *argument, error);
    read = read && add_words(&reader, g_environ_getenv(environment, "_JAVA_OPTIONS"), error);
    return read ? g_steal_pointer(&options) : NULL;
}

/* '+', '-', or 0 if the flag is not mentioned. */
static char last_sign(const GPtrArray *options, const char *flag)
{
    for (guint i = options->len; i-- > 0;) {
        const char *option = options->pdata[i];
        const char *sign =
            g_str_has_prefix(option, "-XX:") ? option + strlen("-XX:") : option; /* bare in a Flags file */
        if ((*sign == '+' || *sign == '-') && g_str_equal(sign + 1, flag))
            return *sign;
    }
    return 0;
}

bool jt_launch_flag(const GPtrArray *options, const char *flag)
{
    return last_sign(options, flag) == '+';
}

bool jt_launch_flag_is_off(const GPtrArray *options, const char *flag)
{
    return last_sign(options, flag) == '-';
}

const char *jt_launch_value(const GPtrArray *options, const char *name)
{
    for (guint i = options->len; i-- > 0;) {
        const char *option = options->pdata[i];
        if (g_str_has_prefix(option, "-XX:"))
            option += strlen("-XX:");
        if (g_str_has_prefix(option, name) && option[strlen(name)] == '=')
            return option + strlen(name) + 1;
    }
    return NULL;
}
