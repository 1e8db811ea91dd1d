/* Reads the command line and the configuration, and runs one command. */
#include "core/collect/needs.h"
#include "core/store/config.h"
#include "core/target/journal.h"
#include "plugins/registry.h"
#include "tui/cli/app.h"
#include "tui/cli/completion.h"
#include "tui/cli/program.h"
#include "tui/process/memory.h"
#include "tui/process/notices.h"

#include <errno.h>
#include <locale.h>
#include <malloc.h>
#include <stdio.h>
#include <sys/resource.h>

static const JtCommand *const commands[] = {
    &jt_console_command, &jt_list_command,   &jt_snapshot_command, &jt_check_command, &jt_report_command,
    &jt_stacks_command,  &jt_stop_command,   &jt_ceiling_command,  &jt_knob_command,  &jt_guard_command,
    &jt_serve_command,   &jt_record_command, &jt_diff_command,     &jt_demo_command,  NULL,
};

static const char targets_help[] =
    "A TARGET is a pid, part of a process's name, a URL, @GROUP from the configuration, adb:[SERIAL/]PACKAGE,\n"
    "a file, or - for standard input. A URL is that of `jittop serve` (URL#PID picks one), of Jolokia, of a service's\n"
    "metrics page, or of a Prometheus, which lists every JVM that it knows (URL#job=shop narrows that by labels).\n"
    "pid:, name: and file: force one. A file is an hs_err or replay file, thread dumps, a server's log, a flight\n"
    "recording, a log of compiles (PrintCompilation, -Xlog, LogCompilation, MemStat, Truffle), the saved output of\n"
    "jcmd's Compiler.memory, codecache, codelist or queue or of VM.native_memory, MaTSa's log, an Android trace,\n"
    "logcat capture or bugreport, or jittop's own recording or JSON. It may be gzip, zstd, lz4, xz, zip or tar.\n"
    "Exit status: 0 done, 1 failed or refused, 2 wrong usage, 3 check or report saw an alert, or diff a regression.";

static struct {
    char *format, *interval, *timeout, *config, *retention;
    char *token_file, *basic_file, *ca_file, **headers;
    gboolean readonly, no_attach, no_memory, version;
} given;

/* G_OPTION_ARG_FILENAME leaves a value's bytes alone, whatever the locale. */
static const GOptionEntry common_options[] = {
    {"format", 0, 0, G_OPTION_ARG_FILENAME, &given.format,
     "Print text, json or csv; for report, text, json, markdown or html", "FORMAT"},
    {"interval", 0, 0, G_OPTION_ARG_FILENAME, &given.interval, "Time between samples (1s)", "TIME"},
    {"timeout", 0, 0, G_OPTION_ARG_FILENAME, &given.timeout, "How long one call to a target may take (5s)", "TIME"},
    {"retention", 0, 0, G_OPTION_ARG_FILENAME, &given.retention, "History that a ring should hold (1s)", "TIME"},
    {"readonly", 0, 0, G_OPTION_ARG_NONE, &given.readonly, "Change nothing in any target", NULL},
    {"no-attach", 0, 0, G_OPTION_ARG_NONE, &given.no_attach, "Send a target no signal and no command", NULL},
    {"no-memory", 0, 0, G_OPTION_ARG_NONE, &given.no_memory, "Never read a target's memory", NULL},
    {"token-file", 0, 0, G_OPTION_ARG_FILENAME, &given.token_file, "The bearer token for URLs", "FILE"},
    {"basic-file", 0, 0, G_OPTION_ARG_FILENAME, &given.basic_file, "USER:PASSWORD for URLs", "FILE"},
    {"ca-file", 0, 0, G_OPTION_ARG_FILENAME, &given.ca_file, "The authority that https URLs must prove", "FILE"},
    {"header", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &given.headers, "'Name: value' for URLs, or @FILE of them", "HEADER"},
    {"config", 0, 0, G_OPTION_ARG_FILENAME, &given.config, "Instead of ~/.config/jittop/config.ini", "FILE"},
    {"version", 'V', 0, G_OPTION_ARG_NONE, &given.version, "Print the version", NULL},
    {0},
};

static bool takes_value(const char *argument)
{
    for (const GOptionEntry *entry = common_options; entry->long_name; entry++)
        if (g_str_has_prefix(argument, "--") && g_str_equal(argument + 2, entry->long_name))
            return entry->arg != G_OPTION_ARG_NONE;
    return false;
}

/* The command is the first word that is no option. It is removed from the arguments. */
static const JtCommand *take_command(int *argc, char **argv)
{
    int at = 1;
    while (at < *argc && argv[at][0] == '-' && argv[at][1] && !g_str_equal(argv[at], "--"))
        at += takes_value(argv[at]) ? 2 : 1;
    if (at < *argc && g_str_equal(argv[at], "help")) {
        argv[at] = (char *)"--help";
        return take_command(argc, argv);
    }
    for (size_t i = 1; at < *argc && commands[i]; i++) {
        if (g_str_equal(argv[at], commands[i]->name)) {
            memmove(argv + at, argv + at + 1, (*argc - at) * sizeof *argv);
            (*argc)--;
            return commands[i];
        }
    }
    return commands[0];
}

static char *overview(void)
{
    GString *text = g_string_new("top for JIT compilers: see which method eats the compiler's memory, and cap it.\n\n"
                                 "Commands (each takes --help):");
    for (size_t i = 0; commands[i]; i++)
        g_string_append_printf(text, "\n  %-10s %.*s", commands[i]->name ? commands[i]->name : "(none)",
                               (int)strcspn(commands[i]->summary, "\n"), commands[i]->summary);
    return g_string_free(text, FALSE);
}

static bool parse_options(const JtCommand *command, int *argc, char ***argv, GError **error)
{
    g_autofree char *usage = g_strconcat(command->name ? command->name : "[COMMAND]", " ", command->usage, NULL);
    g_autofree char *summary = command->name ? g_strdup(command->summary) : overview();
    g_autoptr(GOptionContext) context = g_option_context_new(usage);
    g_option_context_set_summary(context, summary);
    g_option_context_set_description(context, targets_help);
    if (command->options)
        g_option_context_add_main_entries(context, command->options, NULL);
    g_option_context_add_main_entries(context, common_options, NULL);
    g_autoptr(GError) cause = NULL;
    if (g_option_context_parse(context, argc, argv, &cause))
        return true;
    if (!command->name)
        return jt_fail(error, JT_ERROR_USAGE, "%s; `jittop --help` lists the options", cause->message);
    return jt_fail(error, JT_ERROR_USAGE, "%s; `jittop %s --help` lists the options", cause->message, command->name);
}

static bool read_other_section(const char *section, const char *name, const char *value, void *data, GError **error)
{
    const JtApp *app = data;
    if (g_str_equal(section, "keys"))
        return jt_keys_bind(app->keys, name, value, error);
    return jt_fail(error, JT_ERROR_USAGE,
                   "there is no section [%s]; there are general, keys, alerts, thresholds, remote, ceilings, and with "
                   "a name group, ring, saver, process and codeheap",
                   section);
}

static bool read_format(const JtCommand *command, JtFormat *format, GError **error)
{
    const char *wanted = given.format ? given.format : jt_format_names[JT_FORMAT_TEXT];
    for (JtFormat each = 0; each < JT_FORMATS; each++) {
        if (jt_command_has_format(command, each) && g_ascii_strcasecmp(wanted, jt_format_names[each]) == 0) {
            *format = each;
            return true;
        }
    }
    const char *known = command->prints_pages ? "text, json, markdown or html" : "text, json or csv";
    return jt_fail(error, JT_ERROR_USAGE, "the format is %s, not '%s'", known, given.format);
}

/* The options come first, and the configuration fills in what they leave open. */
static bool read_access(JtApp *app, GError **error)
{
    JtAccess *access = &app->settings->access;
    g_auto(JtAccess) configured = *access;
    *access = (JtAccess){0};
    if (given.token_file)
        jt_access_set(access, "token-file", given.token_file, NULL);
    if (given.basic_file)
        jt_access_set(access, "basic-file", given.basic_file, NULL);
    if (given.ca_file)
        jt_access_set(access, "ca-file", given.ca_file, NULL);
    for (char **header = given.headers; header && *header; header++)
        if (!jt_access_set(access, "header", *header, error))
            return false;
    jt_access_inherit(access, &configured);
    app->token_given = given.token_file != NULL;
    return true;
}

/* --retention also replaces a threshold that the configuration has on that column. */
static bool read_retention(JtSettings *settings, GError **error)
{
    return jt_settings_set_threshold(settings, "rings.retention", "off", error) &&
           jt_settings_set_level(settings, "ring-retention", given.retention, error);
}

static bool configure(JtApp *app, const JtCommand *command, GError **error)
{
    JtSettings *settings = app->settings;
    if (!jt_config_load(settings, given.config, read_other_section, app, error))
        return false;
    settings->policy.readonly |= given.readonly;
    settings->policy.no_attach |= given.no_attach;
    settings->policy.no_memory |= given.no_memory;
    if (!read_format(command, &app->format, error) || !read_access(app, error))
        return false;
    if (given.interval && !jt_settings_set_interval(settings, given.interval, error))
        return false;
    if (given.retention && !read_retention(settings, error))
        return false;
    return !given.timeout || jt_settings_set_timeout(settings, given.timeout, error);
}

/* Cuts what follows `--` off the arguments, so that none of it is read as an option. NULL if there is no `--`. */
static char **take_program(int *argc, char **argv)
{
    for (int at = 1; at < *argc; at++) {
        if (g_str_equal(argv[at], "--")) {
            *argc = at;
            return argv + at + 1;
        }
    }
    return NULL;
}

/* Each target holds a few files. */
static void raise_file_limit(void)
{
    struct rlimit files;
    if (getrlimit(RLIMIT_NOFILE, &files) == 0) {
        files.rlim_cur = files.rlim_max;
        setrlimit(RLIMIT_NOFILE, &files);
    }
}

static bool run(JtApp *app, int argc, char **argv, GError **error)
{
    if (argc > 1 && g_str_equal(argv[1], "--complete")) {
        jt_complete(app->settings, commands, common_options, argv + 2);
        return true;
    }
    const JtCommand *command = take_command(&argc, argv);
    if (command->takes_program)
        app->program = take_program(&argc, argv);
    if (app->program && !app->program[0])
        return jt_fail(error, JT_ERROR_USAGE, "give a command after --, such as `java -jar app.jar`");
    if (!app->program) /* which would inherit it */
        raise_file_limit();
    if (!parse_options(command, &argc, &argv, error))
        return false;
    if (given.version)
        return puts("jittop " JT_VERSION) >= 0;
    int skipped = argc > 1 && g_str_equal(argv[1], "--") ? 2 : 1;
    argv[argc] = NULL;
    app->arguments = argv + skipped;
    app->count = argc - skipped;
    g_autoptr(GError) cause = NULL;
    if (configure(app, command, &cause))
        return command->run(app, error);
    return app->program ? jt_program_run_unguarded(app, cause) : jt_fail_again(error, cause);
}

static void prepare_process(void)
{
    setlocale(LC_CTYPE, ""); /* only characters: numbers keep their point */
    jt_memory_watch();
    g_set_prgname("jittop");
    mallopt(M_ARENA_MAX, 2); /* a thread for each target must not mean a heap for each */
}

int main(int argc, char **argv)
{
    prepare_process();
    g_autoptr(JtSettings) settings = jt_settings_new(jt_plugins);
    g_autoptr(JtKeys) keys = jt_keys_new(jt_plugins);
    settings->on_change = jt_journal_keep;
    settings->policy.notify = jt_notices_take;
    JtApp app = {.settings = settings, .keys = keys};
    g_autoptr(GError) error = NULL;
    bool ran = jt_needs_check(jt_plugins, &error) && run(&app, argc, argv, &error);
    if (ran && (fflush(stdout) != 0 || ferror(stdout)))
        g_set_error(&error, JT_ERROR, JT_ERROR_FAILED, "cannot write the output: %s", g_strerror(errno));
    if (error) {
        jt_say("%s", error->message);
        return jt_error_is(error, JT_ERROR_USAGE) ? JT_EXIT_USAGE : JT_EXIT_FAILED;
    }
    if (app.status == JT_EXIT_OK && jt_notices_left_on())
        return JT_EXIT_FAILED;
    return app.status;
}
