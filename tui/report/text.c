#include "tui/report/text.h"

#include "core/model/text.h"
#include "tui/report/prose.h"

#define INDENT 2
#define LONGEST_RULE 80
/* Stands for a blank that must not end a line. A page holds no control character of its own. */
#define TIED_BLANK '\001'

typedef struct {
    GString *out;
    int width;
    int indent; /* of what follows a heading */
} Writer;

static void append_words(GString *out, const char *text)
{
    g_string_append(out, text);
}

static void append_tied(GString *out, const char *command)
{
    g_autofree char *tied = g_strdelimit(g_strdup(command), " ", TIED_BLANK);
    g_string_append_printf(out, "`%s`", tied);
}

static void end_line(GString *out)
{
    while (out->len && out->str[out->len - 1] == ' ')
        g_string_truncate(out, out->len - 1);
    g_string_append_c(out, '\n');
}

/* Later lines start below the sentence's first word. */
static void write_sentence(const Writer *writer, const char *lead, const char *sentence)
{
    g_autoptr(GString) tied = g_string_new(NULL);
    jt_prose_write(tied, sentence, &(JtProseWriter){append_words, append_tied});
    g_auto(GStrv) words = g_strsplit(tied->str, " ", -1);
    int margin = writer->indent + jt_text_width(lead);
    int column = margin;
    g_string_append_printf(writer->out, "%*s%s", writer->indent, "", lead);
    for (char **word = words; *word; word++) {
        g_strdelimit(*word, (char[]){TIED_BLANK, '\0'}, ' ');
        int width = jt_text_width(*word);
        if (writer->width != JT_NO_WRAPPING && column > margin && column + width > writer->width) {
            end_line(writer->out);
            g_string_append_printf(writer->out, "%*s", margin, "");
            column = margin;
        }
        g_string_append_printf(writer->out, "%s ", *word);
        column += width + 1;
    }
    end_line(writer->out);
}

static void write_target(const Writer *writer, const char *name)
{
    g_autofree char *rule = g_strnfill(CLAMP(jt_text_width(name), 1, LONGEST_RULE), '=');
    g_string_append_printf(writer->out, "%s\n%s\n", name, rule);
}

static void write_verdict(const Writer *writer, const JtBlock *block)
{
    g_autofree char *lead = g_strdup_printf("[%s] ", jt_diagnosis_name(block->diagnosis));
    write_sentence(writer, lead, block->text);
}

static void write_facts(const Writer *writer, const GArray *facts)
{
    int width = 0;
    for (guint i = 0; i < facts->len; i++)
        width = MAX(width, jt_text_width(g_array_index(facts, JtFact, i).label));
    for (guint i = 0; i < facts->len; i++) {
        const JtFact *fact = &g_array_index(facts, JtFact, i);
        g_autofree char *lead = g_strdup_printf("%-*s  ", width, fact->label);
        write_sentence(writer, lead, fact->value);
    }
}

static void write_cells(const Writer *writer, const JtGrid *grid, const int *widths, const char *const *cells)
{
    g_string_append_printf(writer->out, "%*s", writer->indent, "");
    for (guint i = 0; i < grid->columns->len; i++) {
        int padding = widths[i] - jt_text_width(cells[i]);
        if (jt_grid_column(grid, i)->cells == JT_CELLS_FIGURES)
            g_string_append_printf(writer->out, "%*s%s  ", padding, "", cells[i]);
        else
            g_string_append_printf(writer->out, "%s%*s  ", cells[i], padding, "");
    }
    end_line(writer->out);
}

static void write_grid(const Writer *writer, const JtGrid *grid)
{
    g_autofree int *widths = g_new0(int, grid->columns->len);
    g_autofree const char **titles = g_new0(const char *, grid->columns->len);
    for (guint i = 0; i < grid->columns->len; i++) {
        titles[i] = jt_grid_column(grid, i)->title;
        widths[i] = jt_text_width(titles[i]);
        for (guint row = 0; row < grid->rows->len; row++) {
            char **cells = grid->rows->pdata[row];
            widths[i] = MAX(widths[i], jt_text_width(cells[i]));
        }
    }
    write_cells(writer, grid, widths, titles);
    for (guint row = 0; row < grid->rows->len; row++)
        write_cells(writer, grid, widths, grid->rows->pdata[row]);
}

static void write_finding(const Writer *writer, const JtBlock *block)
{
    const JtFinding *finding = &block->finding;
    g_string_append_printf(writer->out, "%*s%s %s%s: %s", writer->indent, "", finding->severity, finding->rule,
                           finding->resolved ? " (resolved)" : "", block->text);
    end_line(writer->out);
    if (finding->evidence)
        write_sentence(writer, "  Evidence: ", finding->evidence);
    if (finding->advice)
        write_sentence(writer, "  Advice:   ", finding->advice);
}

static void write_block(Writer *writer, const JtBlock *block)
{
    switch (block->kind) {
    case JT_BLOCK_TARGET:
        writer->indent = 0;
        write_target(writer, block->text);
        break;
    case JT_BLOCK_VERDICT:
        write_verdict(writer, block);
        writer->indent = INDENT;
        break;
    case JT_BLOCK_HEADING:
        g_string_append_printf(writer->out, "%s\n", block->text);
        writer->indent = INDENT;
        break;
    case JT_BLOCK_ITEM:
        write_sentence(writer, "- ", block->text);
        break;
    case JT_BLOCK_REMARK:
        write_sentence(writer, "", block->text);
        break;
    case JT_BLOCK_FACTS:
        write_facts(writer, block->facts);
        break;
    case JT_BLOCK_GRID:
        write_grid(writer, &block->grid);
        break;
    case JT_BLOCK_FINDING:
        write_finding(writer, block);
        break;
    case JT_BLOCK_CHART:
    case JT_BLOCK_FLAME:
        break;
    }
}

static bool stands_apart(const JtBlock *before, const JtBlock *block)
{
    if (before->kind == JT_BLOCK_TARGET || before->kind == JT_BLOCK_HEADING)
        return false;
    return block->kind != JT_BLOCK_ITEM && block->kind != JT_BLOCK_REMARK;
}

char *jt_page_as_text(const JtPage *page, int width)
{
    Writer writer = {.out = g_string_new(NULL), .width = width};
    for (guint i = 0; i < page->blocks->len; i++) {
        if (i > 0 && stands_apart(page->blocks->pdata[i - 1], page->blocks->pdata[i]))
            g_string_append_c(writer.out, '\n');
        write_block(&writer, page->blocks->pdata[i]);
    }
    return g_string_free(writer.out, FALSE);
}
