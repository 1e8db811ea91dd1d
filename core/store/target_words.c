#include "core/store/target_words.h"

/* clang-format off */
#define SEPARATOR "[\\s,]"
#define WORD "[^\\s,]+"
#define IN_QUOTES "(?:\"(?:[^\"\\\\]|\\\\.)*\"|'(?:[^'\\\\]|\\\\.)*'|`[^`]*`)"
/* job=shop, or env =~ "a, b" */
#define MATCHER "[A-Za-z_]\\w*\\s*(?:=~|!~|!=|=)(?:\\s*" IN_QUOTES "|\\s*(?!https?://)[^\\s,]+)?"
#define IN_BRACES "\\{(?:" IN_QUOTES "|[^}])*+\\}"
#define SELECTOR "(?:" IN_BRACES "|" MATCHER "(?:" SEPARATOR "+" MATCHER ")*+)"
#define URL_WITH_SELECTOR "https?://[^\\s,#]*#" SELECTOR "[^\\s,]*"
/* Its first group is the target. */
#define TARGET "(?|\"([^\"]+)\"(?=" SEPARATOR "|$)|'([^']+)'(?=" SEPARATOR "|$)|(" URL_WITH_SELECTOR ")|(" WORD "))"
/* clang-format on */

void jt_target_words_split(const char *line, GPtrArray *targets)
{
    g_autoptr(GRegex) target = g_regex_new(TARGET, G_REGEX_RAW | G_REGEX_CASELESS, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(target, line, 0, &match); g_match_info_matches(match); g_match_info_next(match, NULL))
        g_ptr_array_add(targets, g_match_info_fetch(match, 1));
}
