#include "tui/report/html.h"

#include "tui/report/markup.h"
#include "tui/report/prose.h"
#include "tui/report/svg_chart.h"
#include "tui/report/svg_flame.h"

#include <string.h>

#define SHA256_BYTES 32

extern const char jt_report_style[]; /* share/report.css */

static const char *const cell_classes[] = {
    [JT_CELLS_WORDS] = "words",
    [JT_CELLS_FIGURES] = "figure",
    [JT_CELLS_NAMES] = "name",
    [JT_CELLS_VERDICTS] = "words",
};

static void append_code(GString *out, const char *text)
{
    jt_markup(out, "<code>%s</code>", text);
}

/* A JVM's flag is code too, or a line could end after its dash. */
static void append_words(GString *out, const char *text)
{
    for (const char *blank = NULL; (blank = strstr(text, " -X"));) {
        g_autofree char *before = g_strndup(text, blank + 1 - text);
        size_t length = strcspn(blank + 1, " ");
        while (strchr(".,;:)", blank[length]))
            length--;
        g_autofree char *flag = g_strndup(blank + 1, length);
        jt_markup(out, "%s<code>%s</code>", before, flag);
        text = blank + 1 + length;
    }
    jt_markup(out, "%s", text);
}

static void write_sentence(GString *out, const char *opening, const char *sentence, const char *closing)
{
    g_string_append(out, opening);
    jt_prose_write(out, sentence, &(JtProseWriter){append_words, append_code});
    g_string_append(out, closing);
}

static void write_fact(GString *out, const char *label, const char *sentence)
{
    jt_markup(out, "<dt>%s</dt>", label);
    write_sentence(out, "<dd>", sentence, "</dd>\n");
}

static void write_facts(GString *out, const GArray *facts)
{
    g_string_append(out, "<dl>\n");
    for (guint i = 0; i < facts->len; i++)
        write_fact(out, g_array_index(facts, JtFact, i).label, g_array_index(facts, JtFact, i).value);
    g_string_append(out, "</dl>\n");
}

static void write_bar(GString *out, double share)
{
    g_string_append(out, "<td class=\"bars\">");
    if (!isnan(share))
        jt_markup(out,
                  "<svg class=\"bar\" aria-hidden=\"true\"><rect class=\"track\" width=\"100%%\" height=\"100%%\"/>"
                  "<rect width=\"%.1f%%\" height=\"100%%\"/></svg>",
                  100 * CLAMP(share, 0, 1));
    g_string_append(out, "</td>");
}

/* The column that the bars follow, or G_MAXUINT if there are none. */
static guint column_before_bars(const JtGrid *grid)
{
    bool has_bars = false;
    for (guint row = 0; row < grid->bars->len; row++)
        has_bars |= !isnan(g_array_index(grid->bars, double, row));
    for (guint i = 0; has_bars && i < grid->columns->len; i++)
        if (jt_grid_column(grid, i)->cells == JT_CELLS_FIGURES)
            return i;
    return G_MAXUINT;
}

static void write_row(GString *out, const JtGrid *grid, guint row, guint before_bars)
{
    char **cells = grid->rows->pdata[row];
    g_string_append(out, "<tr>");
    for (guint i = 0; i < grid->columns->len; i++) {
        JtCells kind = jt_grid_column(grid, i)->cells;
        /* The table of verdicts has the targets in the order of their sections. */
        if (kind == JT_CELLS_VERDICTS)
            jt_markup(out, "<td><a class=\"badge %s\" href=\"#target-%u\">%s</a></td>", cells[i], row + 1, cells[i]);
        else
            jt_markup(out, "<td class=\"%s\">%s</td>", cell_classes[kind], cells[i]);
        if (i == before_bars)
            write_bar(out, g_array_index(grid->bars, double, row));
    }
    g_string_append(out, "</tr>\n");
}

static void write_grid(GString *out, const JtGrid *grid)
{
    guint before_bars = column_before_bars(grid);
    g_string_append(out, "<div class=\"table\"><table>\n<thead><tr>");
    for (guint i = 0; i < grid->columns->len; i++) {
        const JtGridColumn *column = jt_grid_column(grid, i);
        jt_markup(out, "<th class=\"%s\">%s</th>", cell_classes[column->cells], column->title);
        if (i == before_bars)
            g_string_append(out, "<th class=\"bars\"></th>");
    }
    g_string_append(out, "</tr></thead>\n");
    for (guint row = 0; row < grid->rows->len; row++)
        write_row(out, grid, row, before_bars);
    g_string_append(out, "</table></div>\n");
}

static void write_verdict(GString *out, const JtBlock *block)
{
    const char *word = jt_diagnosis_name(block->diagnosis);
    jt_markup(out, "<p class=\"verdict %s\"><span class=\"badge\">%s</span>", word, word);
    write_sentence(out, " ", block->text, "</p>\n");
}

static void write_finding(GString *out, const JtBlock *block)
{
    const JtFinding *finding = &block->finding;
    jt_markup(out, "<article class=\"%s\">\n<h4><span class=\"badge\">%s</span> %s", finding->severity,
              finding->severity, finding->rule);
    if (finding->resolved)
        g_string_append(out, " <small>resolved</small>");
    jt_markup(out, " <span class=\"name\">%s</span></h4>\n<dl>\n", block->text);
    if (finding->evidence)
        write_fact(out, "Evidence", finding->evidence);
    if (finding->advice)
        write_fact(out, "Advice", finding->advice);
    g_string_append(out, "</dl>\n</article>\n");
}

static void write_block(GString *out, const JtBlock *block, guint *targets)
{
    switch (block->kind) {
    case JT_BLOCK_TARGET:
        jt_markup(out, "<h2 id=\"target-%u\">%s</h2>\n", ++*targets, block->text);
        break;
    case JT_BLOCK_VERDICT:
        write_verdict(out, block);
        break;
    case JT_BLOCK_HEADING:
        jt_markup(out, "<h3>%s</h3>\n", block->text);
        break;
    case JT_BLOCK_ITEM:
        write_sentence(out, "<p class=\"item\">", block->text, "</p>\n");
        break;
    case JT_BLOCK_REMARK:
        write_sentence(out, "<p class=\"remark\">", block->text, "</p>\n");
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
        jt_svg_chart(out, block->text, &block->chart);
        break;
    case JT_BLOCK_FLAME:
        jt_svg_flame(out, block->flame);
        break;
    }
}

/* The policy allows the page's own style sheet by this, and nothing else. */
static char *hash_of_style(void)
{
    g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_SHA256);
    g_checksum_update(checksum, (const guchar *)jt_report_style, -1);
    guint8 digest[SHA256_BYTES];
    gsize length = sizeof digest;
    g_checksum_get_digest(checksum, digest, &length);
    return g_base64_encode(digest, length);
}

static void write_head(GString *out, const JtPage *page)
{
    g_autofree char *hash = hash_of_style();
    jt_markup(out,
              "<head>\n<meta charset=\"utf-8\"/>\n"
              "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; style-src 'sha256-%s'; "
              "base-uri 'none'; form-action 'none'\"/>\n"
              "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\"/>\n"
              "<title>jittop report: %s</title>\n",
              hash, page->subject ? page->subject : "");
    g_string_append_printf(out, "<style>%s</style>\n</head>\n", jt_report_style);
}

char *jt_page_as_html(const JtPage *page)
{
    GString *out = g_string_new("<!DOCTYPE html>\n<html lang=\"en\">\n");
    write_head(out, page);
    g_string_append(out, "<body>\n<h1>jittop report</h1>\n");
    guint targets = 0;
    for (guint i = 0; i < page->blocks->len; i++)
        write_block(out, page->blocks->pdata[i], &targets);
    g_string_append(out,
                    "<footer>Made by jittop " JT_VERSION ". It holds no command line and no environment.</footer>\n"
                    "</body>\n</html>\n");
    return g_string_free(out, FALSE);
}
