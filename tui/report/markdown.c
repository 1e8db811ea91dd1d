/* A backslash does not keep a forge from making a link of a URL or a mention of an @name, but a code span does. So
 * every name is code, and so is each word of a sentence that is not plainly harmless. */
#include "tui/report/markdown.h"

#include "tui/report/prose.h"

#include <string.h>

#define HARMLESS_MARKS ",;%'\"()/+=-?!~"
#define SENTENCE_MARKS ".,;:"
#define LONGEST_LIST_NUMBER 9

static size_t longest_backticks(const char *text)
{
    size_t longest = 0;
    while ((text = strchr(text, '`'))) {
        size_t length = strspn(text, "`");
        longest = MAX(longest, length);
        text += length;
    }
    return longest;
}

static void append_code(GString *out, const char *text)
{
    if (!*text)
        return;
    /* Two spans that touch would read as one longer fence. */
    if (out->len && out->str[out->len - 1] == '`')
        g_string_append_c(out, ' ');
    size_t backticks = longest_backticks(text);
    g_autofree char *fence = g_strnfill(backticks + 1, '`');
    const char *padding = backticks ? " " : "";
    g_string_append_printf(out, "%s%s%s%s%s", fence, padding, text, padding, fence);
}

/* A point or a colon is harmless only between digits. Elsewhere it can make a host's name, a URL or an emoji. */
static bool is_harmless(const char *word)
{
    if (strcasestr(word, "gh-")) /* GitHub's other way to refer to an issue */
        return false;
    for (const char *at = word; *at; at++) {
        bool is_in_number = at > word && g_ascii_isdigit(at[-1]) && g_ascii_isdigit(at[1]);
        if (g_ascii_isalnum(*at) || strchr(HARMLESS_MARKS, *at) || (is_in_number && strchr(".:", *at)))
            continue;
        return false;
    }
    return true;
}

/* Whether a word at the start of a line could begin a list or a rule. */
static bool could_begin_block(const char *word)
{
    size_t digits = strspn(word, "0123456789");
    if (digits > 0 && digits <= LONGEST_LIST_NUMBER)
        return word[digits] == ')' || (word[digits] == '.' && !word[digits + 1]);
    return *word && strchr("-+=", *word);
}

static bool is_at_line_start(const GString *out)
{
    return out->len == 0 || g_str_has_suffix(out->str + out->len - MIN(out->len, 3), "\n- ") ||
           out->str[out->len - 1] == '\n';
}

static void append_word(GString *out, const char *word)
{
    size_t length = strlen(word);
    while (length > 0 && strchr(SENTENCE_MARKS, word[length - 1]))
        length--;
    g_autofree char *bare = g_strndup(word, length);
    if (!is_harmless(bare) || (is_at_line_start(out) && could_begin_block(word))) {
        append_code(out, bare);
    } else {
        for (const char *at = bare; *at; at++) {
            if (*at == '~')
                g_string_append_c(out, '\\');
            g_string_append_c(out, *at);
        }
    }
    g_string_append(out, word + length);
}

static void append_words(GString *out, const char *text)
{
    g_auto(GStrv) words = g_strsplit(text, " ", -1);
    for (char **word = words; *word; word++) {
        if (word > words && !is_at_line_start(out))
            g_string_append_c(out, ' ');
        append_word(out, *word);
    }
}

static void append_sentence(GString *out, const char *sentence)
{
    jt_prose_write(out, sentence, &(JtProseWriter){append_words, append_code});
}

/* Dialects differ on a bar that is escaped inside code, so it stands between two spans, as an entity. */
static void append_cell(GString *out, const char *text, JtCells cells)
{
    g_auto(GStrv) parts = g_strsplit(text, "|", -1);
    for (char **part = parts; *part; part++) {
        if (part > parts)
            g_string_append(out, "&#124;");
        if (cells == JT_CELLS_NAMES)
            append_code(out, *part);
        else
            append_words(out, *part);
    }
}

static void write_grid(GString *out, const JtGrid *grid)
{
    for (guint i = 0; i < grid->columns->len; i++)
        g_string_append_printf(out, "| %s ", jt_grid_column(grid, i)->title);
    g_string_append(out, "|\n");
    for (guint i = 0; i < grid->columns->len; i++)
        g_string_append(out, jt_grid_column(grid, i)->cells == JT_CELLS_FIGURES ? "|--:" : "|---");
    g_string_append(out, "|\n");
    for (guint row = 0; row < grid->rows->len; row++) {
        char **cells = grid->rows->pdata[row];
        for (guint i = 0; i < grid->columns->len; i++) {
            g_string_append(out, "| ");
            append_cell(out, cells[i], jt_grid_column(grid, i)->cells);
            g_string_append_c(out, ' ');
        }
        g_string_append(out, "|\n");
    }
}

static void write_line(GString *out, const char *lead, const char *sentence)
{
    g_string_append(out, lead);
    append_sentence(out, sentence);
    g_string_append_c(out, '\n');
}

static void write_facts(GString *out, const GArray *facts)
{
    for (guint i = 0; i < facts->len; i++) {
        const JtFact *fact = &g_array_index(facts, JtFact, i);
        g_string_append_printf(out, "- %s: ", fact->label);
        write_line(out, "", fact->value);
    }
}

static void write_finding(GString *out, const JtBlock *block)
{
    const JtFinding *finding = &block->finding;
    g_string_append_printf(out, "- **%s** ", finding->severity);
    append_words(out, finding->rule);
    g_string_append(out, finding->resolved ? " (resolved): " : ": ");
    append_code(out, block->text);
    g_string_append_c(out, '\n');
    if (finding->evidence)
        write_line(out, "  - Evidence: ", finding->evidence);
    if (finding->advice)
        write_line(out, "  - Advice: ", finding->advice);
}

static void write_block(GString *out, const JtBlock *block)
{
    switch (block->kind) {
    case JT_BLOCK_TARGET:
        g_string_append(out, "## ");
        append_code(out, block->text);
        g_string_append_c(out, '\n');
        break;
    case JT_BLOCK_VERDICT:
        g_string_append_printf(out, "**Verdict: %s.**", jt_diagnosis_name(block->diagnosis));
        write_line(out, " ", block->text);
        break;
    case JT_BLOCK_HEADING:
        g_string_append_printf(out, "### %s\n", block->text);
        break;
    case JT_BLOCK_ITEM:
        write_line(out, "- ", block->text);
        break;
    case JT_BLOCK_REMARK:
        write_line(out, "", block->text);
        break;
    case JT_BLOCK_FACTS:
        write_facts(out, block->facts);
        break;
    case JT_BLOCK_GRID:
        write_grid(out, &block->grid);
        break;
    case JT_BLOCK_FINDING:
        write_finding(out, block);
        break;
    case JT_BLOCK_CHART:
    case JT_BLOCK_FLAME:
        break;
    }
}

static bool continues_list(const JtBlock *before, const JtBlock *block)
{
    return block->kind == before->kind && (block->kind == JT_BLOCK_FINDING || block->kind == JT_BLOCK_ITEM);
}

char *jt_page_as_markdown(const JtPage *page)
{
    GString *out = g_string_new("# jittop report\n");
    for (guint i = 0; i < page->blocks->len; i++) {
        if (i == 0 || !continues_list(page->blocks->pdata[i - 1], page->blocks->pdata[i]))
            g_string_append_c(out, '\n');
        write_block(out, page->blocks->pdata[i]);
    }
    return g_string_free(out, FALSE);
}
