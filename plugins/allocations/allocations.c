/* The allocations pane: what is allocated where, from Flight Recorder's samples. */
#include "core/model/tally.h"
#include "core/model/text.h"
#include "plugins/exact.h"
#include "plugins/profile/profile.h"
#include "plugins/registry.h"

#include <string.h>

#define MOST_SITES 20000

enum { BYTES, SHARE, SAMPLES, CLASS, LINE, METHOD };

static const JtColumn columns[] = {
    [BYTES] = {"bytes", "BYTES", JT_BYTES, .keep = 9, .bar = true, .precision = JT_ESTIMATED, .caption = "Allocated",
               .help = "What the site's samples stand for"},
    [SHARE] = {"share", "SHARE", JT_SHARE, .keep = 5, .caption = "Share of all", .help = "Of all that was allocated"},
    [SAMPLES] = {"samples", "SAMPLES", JT_COUNT, .keep = 2, .caption = "Samples",
                 .help = "Allocations that were sampled there"},
    [CLASS] = {"class", "CLASS", JT_TEXT, .keep = 8, .unlisted = true, .help = "What was allocated"},
    [LINE] = {"line", "LINE", JT_ID, .keep = 3, .unlisted = true, .help = "Its line in the source"},
    [METHOD] = {"method", "METHOD", JT_METHOD, .role = JT_ROLE_METHOD, .keep = 9,
                .help = "The method that allocates it"},
};

static const JtColumn caller_columns[] = {
    [JT_TOP_COUNT] = {"bytes", "BYTES", JT_BYTES, .keep = 9, .bar = true, .precision = JT_ESTIMATED,
                      .help = "Allocated for it, at least"},
    [JT_TOP_TEXT] = {"method", "METHOD", JT_METHOD, .keep = 9, .help = "The caller"},
};

static const JtSchema caller_schema = {
    .id = "callers",
    .help = "Its commonest callers",
    JT_COLUMNS(caller_columns),
    .name = JT_TOP_TEXT,
    .sort = JT_TOP_COUNT,
};
static const JtSchema schema = {
    .id = "allocations",
    .help = "Allocation by site and class",
    JT_COLUMNS(columns),
    .name = METHOD,
    .sort = BYTES,
    JT_DETAILS(&caller_schema),
};

typedef struct {
    JtEntry entry; /* its key is the line, class and method, a line each */
    double bytes, samples;
    JtTop *callers;
} Site;

typedef struct {
    JtTally sites;
    double bytes;
} State;

static void clear(void *data)
{
    jt_tally_clear(&((State *)data)->sites);
}

static void clear_site(void *site)
{
    jt_top_free(((Site *)site)->callers);
}

static double worth(const void *site)
{
    return ((const Site *)site)->bytes;
}

static bool is_outdated(const void *data, const void *state)
{
    const Site *site = data;
    return site->bytes > 0 && site->entry.row->cells[SHARE].number != site->bytes / ((const State *)state)->bytes;
}

static JtRow *describe(void *data, const void *state)
{
    const Site *site = data;
    JtRow *row = jt_row_new(&schema, site->entry.key);
    g_auto(GStrv) parts = g_strsplit(site->entry.key, "\n", 3);
    jt_row_set(row, BYTES, site->bytes);
    jt_row_set(row, SHARE, site->bytes / ((const State *)state)->bytes);
    jt_row_set(row, SAMPLES, site->samples);
    jt_row_set(row, LINE, jt_leading_number(parts[0]) > 0 ? jt_leading_number(parts[0]) : NAN);
    jt_row_set_text(row, CLASS, *parts[1] ? parts[1] : NULL);
    jt_row_set_text(row, METHOD, parts[2]);
    jt_top_describe(site->callers, &caller_schema, row);
    return row;
}

static const JtTallyKind kind = {
    .schema = &schema,
    .size = sizeof(Site),
    .limit = MOST_SITES,
    .worth = worth,
    .clear = clear_site,
    .is_outdated = is_outdated,
    .describe = describe,
};

static void read_event(void *data, G_GNUC_UNUSED const JtSample *sample, const JtJitEvent *event)
{
    State *state = data;
    if (event->kind == JT_JIT_NEW_RECORDING) {
        clear(state);
        *state = (State){0};
        return;
    }
    JtFrame top = event->depth ? event->frames[0] : (JtFrame){.method = "(no stack)"};
    g_autofree char *key = g_strdup_printf("%d\n%.300s\n%s", top.line, event->class ? event->class : "", top.method);
    Site *site = jt_tally_touch(&state->sites, &kind, key, strlen(key));
    site->bytes += event->weight;
    site->samples++;
    state->bytes += event->weight;
    jt_top_add(&site->callers, event->depth > 1 ? event->frames[1].method : NULL, event->weight);
}

static JtTable *collect(void *data, JtSample *sample, GError **error)
{
    State *state = data;
    JtCoverage coverage;
    if (!jt_ask_events(sample->subject, JT_TOPIC_ALLOCATIONS, &coverage, error))
        return NULL;
    JtTable *table = jt_tally_table(
        &state->sites, &kind, state, NULL,
        "the recording has no allocation yet: nothing is allocated, or it leaves out jdk.ObjectAllocationSample");
    return jt_profile_stale_if_ended(&coverage, table);
}

static char *gist(const JtScene *scene)
{
    const JtValue *cells = scene->row->cells;
    return g_strdup_printf("One place in it allocated about %s, which is %s of all.",
                           jt_format(JT_BYTES, cells[BYTES].number).text,
                           jt_format(JT_SHARE, cells[SHARE].number).text);
}

static void draw_detail(JtPen *pen, const JtScene *scene)
{
    const JtValue *cells = scene->row->cells;
    g_autoptr(GString) text = g_string_new(cells[CLASS].text ? cells[CLASS].text : "an object");
    if (!isnan(cells[LINE].number))
        g_string_append_printf(text, " at line %.0f", cells[LINE].number);
    jt_pen_paragraph(pen, JT_STYLE_PLAIN, text->str);
}

const JtPlugin jt_allocations_plugin = {
    .schema = &schema,
    .tab = {.key = "A"},
    .needs = {.questions = JT_ASKS_EVENTS, .events = JT_JIT(ALLOCATION) | JT_JIT(NEW_RECORDING)},
    .state = {.size = sizeof(State), .clear = clear},
    .read_event = read_event,
    .collect = collect,
    .draw = {.detail = draw_detail, .gist = gist},
    .exact = JT_EXACT_BY_RECORDING,
};
