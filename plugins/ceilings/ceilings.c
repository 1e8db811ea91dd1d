/* The ceilings pane: jittop's ceilings with their hits, and other people's directives beside them. */
#include "core/collect/alerts.h"
#include "core/collect/sample.h"
#include "core/model/text.h"
#include "plugins/ceilings/actions.h"
#include "plugins/ceilings/control.h"
#include "plugins/ceilings/pane.h"
#include "plugins/memstat/pane.h"
#include "plugins/registry.h"

#define THRESHOLD "threshold"

static const JtWord owner_words[] = {
    [JT_SET_BY_JITTOP] = {JT_OWNER_JITTOP, JT_STYLE_ACCENT},
    [JT_SET_BY_GUARD] = {JT_OWNER_GUARD, JT_STYLE_ACCENT},
    [JT_SET_BY_FLAG] = {"flag", JT_STYLE_PLAIN},
    [JT_SET_BY_OTHER] = {"other", JT_STYLE_PLAIN},
    {0},
};

static const JtWord state_words[] = {
    [JT_LIMIT_ACTIVE] = {"active", JT_STYLE_PLAIN},
    [JT_LIMIT_BURIED] = {"buried", JT_STYLE_WARNING},
    [JT_LIMIT_PARTLY_HIDDEN] = {"partly hidden", JT_STYLE_BAD},
    [JT_LIMIT_HIDDEN] = {"hidden", JT_STYLE_BAD},
    [JT_LIMIT_INEFFECTIVE] = {JT_INEFFECTIVE, JT_STYLE_BAD},
    {0},
};

static const JtColumn columns[] = {
    [JT_CEILINGS_KIND] = {"kind", "KIND", JT_TEXT, .label = true, .keep = 8, .caption = "Kind",
                          .help = "memory, nodes, exclude, or other for a directive with no limit"},
    [JT_CEILINGS_VALUE] = {"value", "VALUE", JT_COUNT, .keep = 9, .unit_by = &columns[JT_CEILINGS_UNIT],
                           .caption = "Limit", .help = "The limit, in bytes or nodes"},
    [JT_CEILINGS_UNIT] = {"unit", "UNIT", JT_TEXT, .unlisted = true, .help = "The value's unit"},
    [JT_CEILINGS_COMPILER] = {"compiler", "JIT", JT_TEXT, .label = true, .keep = 5, .caption = "Compiler",
                              .help = "The compiler that it binds: c2, c1 or all"},
    [JT_CEILINGS_HITS] = {"hits", "HITS", JT_COUNT, .metric = "hits_total", .keep = 7, .caption = "Hits, at least",
                          .help = "Compiles seen to hit it: a lower bound"},
    [JT_CEILINGS_OWNER] = {"owner", "OWNER", JT_TEXT, .label = true, .keep = 6, .words = owner_words,
                           .caption = "Set by", .help = "jittop, guard, flag for a launch flag, or other"},
    [JT_CEILINGS_STATE] =
        {"state", "STATE", JT_TEXT, .keep = 4, .words = state_words, .caption = "State",
         .help = "active; buried under somebody else's directive, so it cannot be removed; hidden or partly "
                 "hidden by one; or ineffective, under Graal"},
    [JT_CEILINGS_SETTINGS] = {"settings", "SETTINGS", JT_TEXT, .unlisted = true,
                              .help = "All that somebody else's directive sets"},
    [JT_CEILINGS_PATTERN] = {"pattern", "PATTERN", JT_METHOD, .keep = 9, .help = "The methods that it covers"},
};

static const JtSchema schema = {
    .id = "ceilings",
    .help = "Limits that the JVM enforces",
    JT_COLUMNS(columns),
    .name = JT_CEILINGS_PATTERN,
    .sort = JT_UNSORTED,
};

static JtRow *add_row(JtTable *table, const JtLimit *limit)
{
    const char *owner = owner_words[limit->owner].text;
    const char *kind = limit->kind >= 0 ? jt_kinds[limit->kind].name : "other";
    JtFigure place = jt_format(JT_ID, limit->place);
    g_autofree char *key = g_strjoin(" ", limit->owner == JT_SET_BY_OTHER ? place.text : owner, kind, limit->compiler,
                                     limit->pattern, NULL);
    JtRow *row = jt_table_add(table, key);
    jt_row_set_text(row, JT_CEILINGS_KIND, kind);
    if (limit->kind == JT_MEMORY || limit->kind == JT_NODES) {
        jt_row_set(row, JT_CEILINGS_VALUE, limit->value);
        jt_row_set_text(row, JT_CEILINGS_UNIT, jt_unit_name(jt_kinds[limit->kind].unit));
    }
    jt_row_set_text(row, JT_CEILINGS_COMPILER, limit->compiler);
    jt_row_set(row, JT_CEILINGS_HITS, limit->hits);
    jt_row_set_text(row, JT_CEILINGS_OWNER, owner);
    jt_row_set_text(row, JT_CEILINGS_STATE, state_words[limit->state].text);
    jt_row_set_text(row, JT_CEILINGS_SETTINGS, limit->settings);
    jt_row_set_text(row, JT_CEILINGS_PATTERN, limit->pattern);
    return row;
}

/* Whether this is the ceiling that a method's compile would hit: they are listed narrowest first. */
static bool decides(const GArray *ceilings, const JtCeiling *ceiling, const char *name)
{
    g_autoptr(JtPattern) method = jt_pattern_from_jvm(name);
    for (const JtCeiling *other = (const JtCeiling *)(void *)ceilings->data; other <= ceiling; other++)
        if (other->kind == ceiling->kind && other->compiler == ceiling->compiler &&
            jt_pattern_matches(other->pattern, method))
            return other == ceiling;
    return false;
}

static double memory_hits(JtSample *sample, const GArray *ceilings, const JtLimit *limit)
{
    const JtCeiling *ceiling = limit->ceiling;
    bool both = g_str_equal(limit->compiler, JT_ALL_COMPILERS);
    const JtTable *pane = jt_sample_pane(sample, &jt_memstat_plugin);

    double hits = pane->state == JT_PANE_OK ? 0 : NAN;
    for (guint i = 0; i < pane->rows->len; i++) {
        const JtRow *row = jt_table_row(pane, i);
        const JtValue *cells = row->cells;
        if (!(cells[JT_MEMSTAT_HITS].number > 0) || cells[JT_MEMSTAT_CEILING].number != ceiling->value)
            continue;
        bool binds = both || g_strcmp0(cells[JT_MEMSTAT_COMPILER].text, limit->compiler) == 0;
        if (binds && decides(ceilings, ceiling, jt_row_name(row)))
            hits += cells[JT_MEMSTAT_HITS].number;
    }
    return hits;
}

static JtTable *collect(G_GNUC_UNUSED void *state, JtSample *sample, GError **error)
{
    const JtLimitList *limits = jt_ask_limits(sample->subject, error);
    if (!limits)
        return NULL;
    JtTable *table = jt_table_new(&schema);
    for (guint i = 0; i < limits->list->len; i++) {
        const JtLimit *limit = &g_array_index(limits->list, JtLimit, i);
        JtRow *row = add_row(table, limit);
        if (limit->ceiling && limit->kind == JT_MEMORY && limit->state != JT_LIMIT_INEFFECTIVE)
            jt_row_set(row, JT_CEILINGS_HITS, memory_hits(sample, limits->ceilings, limit));
    }
    jt_table_explain(table, &limits->basis);
    return table;
}

static bool has_state(const JtRow *row, JtLimitState state)
{
    return g_strcmp0(row->cells[JT_CEILINGS_STATE].text, state_words[state].text) == 0;
}

static bool is_hidden(const JtRow *row)
{
    return has_state(row, JT_LIMIT_HIDDEN) || has_state(row, JT_LIMIT_PARTLY_HIDDEN);
}

static void check_hidden(JtRuleRun *run, G_GNUC_UNUSED const JtSnapshot *snapshot, const JtTable *pane)
{
    for (guint i = 0; i < pane->rows->len; i++) {
        const JtRow *row = jt_table_row(pane, i);
        JtCase about = {.subject = jt_row_name(row), .row = row, .advice = "set it again"};
        if (jt_rule_passed(run, about.subject, is_hidden(row)))
            jt_rule_report(run, about, "the ceiling on %s is %s by a directive that somebody added later",
                           about.subject, row->cells[JT_CEILINGS_STATE].text);
    }
}

static const JtRule rules[] = {
    {
        .id = "ceiling-hidden",
        .severity = JT_WARNING,
        .unit = JT_COUNT,
        .level = 0,
        .gist = "the ceiling on {} {is|was} overridden",
        .help = "Somebody else's directive overrides a ceiling",
        .check = check_hidden,
    },
    {0},
};

static void describe_threshold(JtRow *row, const char *name, bool below, JtUnit unit, double level)
{
    jt_row_set_text(row, JT_CEILINGS_KIND, THRESHOLD);
    jt_row_set(row, JT_CEILINGS_VALUE, level);
    jt_row_set_text(row, JT_CEILINGS_UNIT, jt_unit_name(unit));
    jt_row_set_text(row, JT_CEILINGS_OWNER, "you");
    jt_row_set_text(row, JT_CEILINGS_STATE, below ? "alerts under" : "alerts over");
    jt_row_set_text(row, JT_CEILINGS_PATTERN, name);
}

static char *describe_setting(const JtRow *row)
{
    JtFigure scratch;
    GString *text = g_string_new(jt_row_display(row, JT_CEILINGS_KIND, &scratch));
    double value = row->cells[JT_CEILINGS_VALUE].number;
    if (!isnan(value))
        g_string_append_printf(text, " %s", jt_format_exact(jt_row_unit(row, JT_CEILINGS_VALUE), value).text);
    g_string_append_printf(text, " on %s (%s)", jt_row_name(row), jt_row_display(row, JT_CEILINGS_COMPILER, &scratch));
    return g_string_free(text, FALSE);
}

static bool covers(const JtRow *row, const char *name)
{
    g_autoptr(JtPattern) method = jt_pattern_from_jvm(name);
    g_auto(GStrv) patterns = g_strsplit(jt_row_name(row), ", ", -1);
    for (char **text = patterns; *text; text++) {
        g_autoptr(JtPattern) pattern = jt_pattern_from_jvm(*text);
        if (jt_pattern_matches(pattern, method))
            return true;
    }
    return false;
}

/* NULL for a threshold, and for a directive that sets no limit. */
static char *tell_limit(const JtRow *row)
{
    const char *kind = jt_row_text(row, JT_CEILINGS_KIND);
    JtFigure value = jt_format_exact(jt_row_unit(row, JT_CEILINGS_VALUE), jt_row_number(row, JT_CEILINGS_VALUE));
    if (g_strcmp0(kind, jt_kinds[JT_MEMORY].name) == 0)
        return g_strdup_printf("A ceiling of %s", value.text);
    if (g_strcmp0(kind, jt_kinds[JT_NODES].name) == 0)
        return g_strdup_printf("A ceiling of %s nodes", value.text);
    return g_strcmp0(kind, jt_kinds[JT_EXCLUDE].name) == 0 ? g_strdup("An exclusion") : NULL;
}

static char *gist(const JtScene *scene)
{
    const JtRow *row = scene->row;
    g_autofree char *limit = tell_limit(row);
    const char *compiler = jt_row_text(row, JT_CEILINGS_COMPILER);
    if (!limit || !compiler)
        return NULL;
    const char *effect = "is in force";
    if (jt_ceiling_row_is_ineffective(row) || has_state(row, JT_LIMIT_HIDDEN))
        effect = "has no effect";
    else if (has_state(row, JT_LIMIT_PARTLY_HIDDEN))
        effect = "is partly overridden";
    g_autofree char *whom =
        g_str_equal(compiler, JT_ALL_COMPILERS) ? g_strdup("all compilers") : g_ascii_strup(compiler, -1);
    return g_strdup_printf("%s on %s %s for %s.", limit, jt_row_name(row), effect, whom);
}

static void draw_detail(JtPen *pen, const JtScene *scene)
{
    const JtValue *cells = scene->row->cells;
    if (jt_ceiling_row_is_ineffective(scene->row))
        jt_pen_paragraph(pen, JT_STYLE_BAD, JT_GRAAL_IGNORES ".");
    else if (cells[JT_CEILINGS_SETTINGS].text)
        jt_pen_paragraph(pen, JT_STYLE_PLAIN, cells[JT_CEILINGS_SETTINGS].text);
    else if (g_strcmp0(cells[JT_CEILINGS_KIND].text, THRESHOLD) == 0)
        jt_pen_paragraph(pen, JT_STYLE_DIM, "jittop's own, for every target: it marks rows and raises an alert.");
    else if (g_strcmp0(cells[JT_CEILINGS_OWNER].text, owner_words[JT_SET_BY_FLAG].text) == 0)
        jt_pen_paragraph(pen, JT_STYLE_DIM,
                         "From a CompileCommand at launch. A ceiling can lower it, but not raise it.");
    else if (is_hidden(scene->row))
        jt_pen_paragraph(pen, JT_STYLE_BAD, "A later directive overrides it. Set it again to put it back on top.");
    else if (g_strcmp0(cells[JT_CEILINGS_OWNER].text, JT_OWNER_GUARD) == 0)
        jt_pen_paragraph(pen, JT_STYLE_DIM,
                         "The guard sets it at each start: `jittop guard --list` or config.ini says why.");
    else
        jt_pen_paragraph(pen, JT_STYLE_DIM, "It lasts until the JVM ends; `jittop ceiling export` makes it permanent.");
}

static char *farewell(const JtSnapshot *snapshot, const JtTable *pane)
{
    int count = 0;
    for (guint i = 0; i < pane->rows->len; i++) {
        const JtRow *row = jt_table_row(pane, i);
        count += jt_ceiling_row_is_ours(row) && !jt_ceiling_row_is_ineffective(row);
    }
    if (count == 0)
        return NULL;
    const JtIdentity *identity = &snapshot->identity;
    g_autofree char *who = jt_identity_describe(identity);
    g_autofree char *word = jt_shell_word(identity->address ? identity->address : jt_format(JT_ID, identity->pid).text);
    return g_strdup_printf("%d %s in force in %s.\n  Lift:   jittop ceiling clear %s\n"
                           "  Keep:   jittop ceiling export %s",
                           count, count == 1 ? "ceiling stays" : "ceilings stay", who, word, word);
}

const JtPlugin jt_ceilings_plugin = {
    .schema = &schema,
    .tab = {.key = "0", .label = "limits", .rank = 8},
    .traits = JT_CONTINUOUS | JT_ALWAYS_SEEN | JT_LISTS_PATTERNS,
    .needs = {.questions = JT_ASKS_LIMITS, JT_PANES(&jt_memstat_plugin), .panes_only_if_running = true},
    .collect = collect,
    .draw = {.detail = draw_detail, .gist = gist},
    .rules = rules,
    .actions = jt_ceiling_actions,
    .editing =
        {
            .control = &jt_ceiling_control,
            .describe = describe_setting,
            .covers = covers,
            .describe_threshold = describe_threshold,
            .farewell = farewell,
        },
};
