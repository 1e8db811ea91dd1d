#include "tui/console/draw_findings.h"

#include "core/model/method.h"
#include "core/model/text.h"
#include "tui/console/draw_text.h"
#include "tui/console/key_names.h"
#include "tui/console/spots.h"

#define WIDE_INDENT 5
#define NARROW_INDENT 3
#define INDENT_NEEDS_WIDTH 60
#define GAP 2
/* The subject, and one line of evidence. */
#define BRIEF_LINES 2
/* The label gives way to a subject that would have less than this. */
#define SUBJECT_WANTS_WIDTH 40

/* A finding, with keys in place of the commands in its texts. */
typedef struct {
    JtFindingCard finding;
    char *evidence;
    char *advice;
} Card;

static void clear_card(Card *card)
{
    g_free(card->evidence);
    g_free(card->advice);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Card, clear_card)

static Card card_at(const JtFocus *focus, const JtKeys *keys, int index)
{
    const JtRow *row = focus->views[focus->overview].rows->pdata[index];
    JtFindingCard finding = focus->settings->plugins[focus->overview]->draw.overview->finding(row);
    return (Card){
        .finding = finding,
        .evidence = jt_name_keys_in_pane(keys, focus, focus->overview, finding.evidence),
        .advice = jt_name_keys_in_pane(keys, focus, focus->overview, finding.advice),
    };
}

static int indent_of(const JtPen *pen)
{
    return pen->box.width >= INDENT_NEEDS_WIDTH ? WIDE_INDENT : NARROW_INDENT;
}

static JtFindingLines measure(const Card *card, const JtPen *pen)
{
    int least = 1 + jt_paragraph_lines(pen, indent_of(pen), card->advice);
    return (JtFindingLines){.least = least, .whole = least + jt_paragraph_lines(pen, indent_of(pen), card->evidence)};
}

JtFindingLines jt_measure_selected_finding(const JtFocus *focus, const JtKeys *keys, const JtPen *pen)
{
    g_auto(Card) card = card_at(focus, keys, focus->views[focus->overview].selected);
    return measure(&card, pen);
}

static void draw_subject(const JtFindingCard *finding, JtPen *pen)
{
    jt_pen_printf(pen, finding->style, "%s ", finding->mark);
    g_autofree char *label = g_strconcat(finding->label ? finding->label : "", finding->is_over ? ", over" : "", NULL);
    int beside_label = jt_pen_room(pen) - jt_text_width(label) - GAP - 1;
    bool has_label = beside_label >= MIN(jt_text_width(finding->subject), SUBJECT_WANTS_WIDTH);
    int width = has_label ? beside_label : jt_pen_room(pen);
    g_autofree char *shortened = finding->is_method ? jt_method_shorten(finding->subject, width) : NULL;
    jt_pen_field(pen, finding->style, shortened ? shortened : finding->subject, width, JT_LEFT);
    pen->x += GAP;
    if (has_label)
        jt_pen_text(pen, JT_STYLE_DIM, label);
}

static void draw_text(JtPen *pen, JtStyle style, const char *text, int most_lines)
{
    if (!text)
        return;
    pen->x = indent_of(pen);
    jt_draw_cut_paragraph(pen, style, text, most_lines);
}

/* Where lines are short, the selected finding keeps its advice, and another its evidence. */
static void draw_body(const Card *card, bool selected, int lines, JtPen *pen)
{
    int end = pen->y + lines;
    int for_advice = selected ? jt_paragraph_lines(pen, indent_of(pen), card->advice) : 0;
    draw_text(pen, card->finding.is_over ? JT_STYLE_DIM : JT_STYLE_PLAIN, card->evidence, lines - for_advice);
    draw_text(pen, card->finding.is_over ? JT_STYLE_DIM : JT_STYLE_ACCENT, card->advice, end - pen->y);
}

static bool do_all_fit(const JtFocus *focus, const JtKeys *keys, const JtPen *pen)
{
    int room = pen->box.height - pen->y;
    for (guint i = 0; i < focus->views[focus->overview].rows->len && room >= 0; i++) {
        g_auto(Card) card = card_at(focus, keys, (int)i);
        room -= measure(&card, pen).whole;
    }
    return room >= 0;
}

JtRowWindow jt_draw_findings(const JtFocus *focus, const JtKeys *keys, int half, JtPen *pen, GArray *spots)
{
    const JtView *view = &focus->views[focus->overview];
    bool whole = do_all_fit(focus, keys, pen);
    int left_by_selected = pen->box.height - pen->y - jt_measure_selected_finding(focus, keys, pen).whole;
    int count = whole ? (int)view->rows->len : 1 + MAX(0, left_by_selected) / BRIEF_LINES;
    JtRowWindow window = {.first = jt_view_scroll_to_fit(view, count), .count = count};
    for (int index = window.first; index < MIN(window.first + count, (int)view->rows->len); index++) {
        g_auto(Card) card = card_at(focus, keys, index);
        bool selected = index == view->selected;
        JtPen top = *pen;
        jt_pen_text(pen, JT_STYLE_ACCENT, selected ? ">" : " ");
        draw_subject(&card.finding, pen);
        if (selected && half == focus->half)
            jt_pen_restyle_line(pen, JT_STYLE_SELECTED);
        jt_pen_newline(pen);
        draw_body(&card, selected, whole || selected ? pen->box.height - pen->y : BRIEF_LINES - 1, pen);
        top.x = top.box.width;
        jt_spots_add(spots, &top, 0,
                     (JtSpot){.box.height = pen->y - top.y, .kind = JT_SPOT_FINDING, .half = half, .row = index});
    }
    return window;
}
