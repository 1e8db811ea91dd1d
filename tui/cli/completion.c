#include "tui/cli/completion.h"

#include "core/model/text.h"
#include "core/target/discovery.h"

#include <stdio.h>
#include <string.h>

static void offer(const char *typed, const char *candidate, const char *description)
{
    g_autofree char *printable = jt_text_printable_lines(description);
    if (g_str_has_prefix(candidate, typed))
        printf("%s\t%.*s\n", candidate, (int)strcspn(printable, "\n"), printable);
}

static void offer_all(const char *typed, const char *words)
{
    g_auto(GStrv) candidates = g_strsplit(words, " ", -1);
    for (char **candidate = candidates; *candidate; candidate++)
        offer(typed, *candidate, "");
}

static const GOptionEntry *find_option(const GOptionEntry *entries, const char *word)
{
    for (; entries && entries->long_name; entries++)
        if (g_str_has_prefix(word, "--") && g_str_equal(word + 2, entries->long_name))
            return entries;
    return NULL;
}

static void offer_options(const char *typed, const GOptionEntry *entries)
{
    for (; entries && entries->long_name; entries++) {
        g_autofree char *option = g_strconcat("--", entries->long_name, NULL);
        offer(typed, option, entries->description);
    }
}

static void offer_values(const JtSettings *settings, const JtCommand *command, const char *typed, const char *option)
{
    if (g_str_equal(option, "pane")) {
        for (const JtPlugin *const *plugin = settings->plugins; *plugin; plugin++)
            offer(typed, (*plugin)->schema->id, (*plugin)->schema->help);
    } else if (g_str_equal(option, "format")) {
        for (JtFormat format = 0; format < JT_FORMATS; format++)
            if (jt_command_has_format(command, format))
                offer(typed, jt_format_names[format], "");
    } else if (g_str_equal(option, "compiler")) {
        offer_all(typed, "c2 c1 all");
    }
}

/* Only pids, since a name is the target's own text and would land on a command line. */
static void offer_targets(const JtSettings *settings, const char *typed)
{
    g_autoptr(JtDiscovery) discovery = jt_discovery_new(settings);
    g_autoptr(GPtrArray) targets = jt_discovery_scan(discovery);
    for (guint i = 0; i < targets->len; i++) {
        const JtIdentity *who = ((const JtTarget *)targets->pdata[i])->identity;
        offer(typed, jt_format(JT_ID, who->pid).text, who->name);
    }
}

/* A word that names no command is a target of the console, which is the first. */
static const JtCommand *find_command(const JtCommand *const *commands, const char *word)
{
    for (int i = 1; commands[i]; i++)
        if (g_str_equal(word, commands[i]->name))
            return commands[i];
    return commands[0];
}

void jt_complete(const JtSettings *settings, const JtCommand *const *commands, const GOptionEntry *common, char **words)
{
    const JtCommand *command = commands[0];
    const GOptionEntry *awaiting = NULL; /* the option whose value comes next */
    int arguments = 0;
    for (; *words && words[1]; words++) {
        const GOptionEntry *option = find_option(common, *words);
        if (!option)
            option = find_option(command->options, *words);
        if (!awaiting && **words != '-') {
            if (arguments == 0)
                command = find_command(commands, *words);
            arguments++;
        }
        bool takes_value = option && option->arg != G_OPTION_ARG_NONE;
        awaiting = takes_value ? option : NULL;
    }
    const char *typed = *words ? *words : "";
    if (awaiting) {
        offer_values(settings, command, typed, awaiting->long_name);
    } else if (*typed == '-') {
        offer_options(typed, command->options);
        offer_options(typed, common);
        offer(typed, "--help", "Show the options");
    } else if (command->verbs && arguments == 1) {
        offer_all(typed, command->verbs);
    } else {
        for (int i = 1; !arguments && commands[i]; i++)
            offer(typed, commands[i]->name, commands[i]->summary);
        offer_targets(settings, typed);
    }
}
