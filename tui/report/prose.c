#include "tui/report/prose.h"

#include <stdbool.h>
#include <string.h>

/* How the commands and flags in jittop's own sentences begin. */
static const char *const beginnings[] = {"jittop ", "jcmd ", "java ", "adb ",   "docker ", "kill ", "sudo ",
                                         "sysctl ", "ssh ",  "tail ", "iconv ", "zcat ",   "-"};

static bool opens_command(const char *sentence, const char *at)
{
    bool starts_word = at == sentence || at[-1] == ' ' || at[-1] == '(';
    if (*at != '`' || !starts_word)
        return false;
    for (size_t i = 0; i < G_N_ELEMENTS(beginnings); i++)
        if (g_str_has_prefix(at + 1, beginnings[i]))
            return true;
    return false;
}

/* The backtick that ends a command, or NULL. Names in it are quoted for the shell, and theirs do not count. */
static const char *find_end(const char *command)
{
    bool is_quoted = false;
    for (const char *at = command; *at; at++) {
        if (*at == '\'')
            is_quoted = !is_quoted;
        else if (!is_quoted && *at == '\\' && at[1])
            at++;
        else if (!is_quoted && *at == '`')
            return at;
    }
    return NULL;
}

void jt_prose_write(GString *out, const char *sentence, const JtProseWriter *writer)
{
    const char *rest = sentence;
    for (const char *at = sentence; *at; at++) {
        const char *end = opens_command(sentence, at) ? find_end(at + 1) : NULL;
        if (!end)
            continue;
        g_autofree char *words = g_strndup(rest, at - rest);
        g_autofree char *command = g_strndup(at + 1, end - at - 1);
        writer->words(out, words);
        writer->command(out, command);
        at = end;
        rest = end + 1;
    }
    writer->words(out, rest);
}
