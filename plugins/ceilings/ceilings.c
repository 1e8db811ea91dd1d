/* The ceilings pane: jittop's ceilings with their hits, and other people's directives beside them. */
#include "plugins/ceilings/ceilings.h"

#include "core/collect/alerts.h"
#include "core/model/text.h"
#include "core/os/sandbox.h"
#include "plugins/registry.h"

#include <string.h>

/* How soon a change made elsewhere shows. */
#define MAX_AGE_SECONDS 2.5
#define THRESHOLD "threshold"

enum { KIND, VALUE, UNIT, COMPILER, HITS, OWNER, STATE, SETTINGS, PATTERN };

static const JtWord owner_words[] = {{JT_OWNER_JITTOP, JT_STYLE_ACCENT}, {0}};
static const JtWord state_words[] = {{"hidden", JT_STYLE_BAD},
                                     {"partly hidden", JT_STYLE_BAD},
                                     {"buried", JT_STYLE_WARNING},
                                     {JT_INEFFECTIVE, JT_STYLE_BAD},
                                     {0}};

static const JtColumn columns[] = {
    [KIND] = {"kind", "KIND", JT_TEXT, .label = true, .keep = 8,
              .help = "memory, nodes, exclude, or other for a directive with no limit"},
    [VALUE] = {"value", "VALUE", JT_COUNT, .keep = 9, .unit_by = "unit", .help = "The limit, in bytes or nodes"},
    [UNIT] = {"unit", "UNIT", JT_TEXT, .help = "The value's unit"},
    [COMPILER] = {"compiler", "JIT", JT_TEXT, .label = true, .keep = 5,
                  .help = "The compiler that it binds: c2, c1 or all"},
    [HITS] = {"hits", "HITS", JT_COUNT, .metric = "hits_total", .keep = 7,
              .help = "Compiles seen to hit it: a lower bound"},
    [OWNER] = {"owner", "OWNER", JT_TEXT, .label = true, .keep = 6, .words = owner_words,
               .help = "jittop, flag for a launch flag, or other"},
    [STATE] = {"state", "STATE", JT_TEXT, .keep = 4, .words = state_words,
               .help = "active; buried under somebody else's directive, so it cannot be removed; hidden or partly "
                       "hidden by one; or ineffective, under Graal"},
    [SETTINGS] = {"settings", "SETTINGS", JT_TEXT, .help = "All that somebody else's directive sets"},
    [PATTERN] = {"pattern", "PATTERN", JT_METHOD, .keep = 9, .help = "The methods that it covers"},
};

static const JtSchema schema = {"ceilings", "Limits that the JVM enforces", JT_COLUMNS(columns), PATTERN,
                                .sort = JT_UNSORTED};

/* The JVM names only the last method that failed, so failures are counted as they are seen. */
typedef struct {
    GHashTable *failures; /* by row key */
    double bailouts;
} State;

static void init(void *data)
{
    ((State *)data)->failures = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
}

static void clear(void *data)
{
    g_hash_table_unref(((State *)data)->failures);
}

JtDirectives *jt_ceilings_read(JtSample *sample, GError **error)
{
    if (jt_java_release(sample->source->identity.version) == 8 && sample->source->state == JT_TARGET_LIVE)
        return jt_fail_null(error, JT_ERROR_UNSUPPORTED,
                            "JDK 8 has no compiler directives; at the next launch, "
                            "-XX:CompileCommand=exclude,CLASS::METHOD or -XX:MaxNodeLimit=N limits it");
    g_autofree char *reply = jt_sample_query(sample, "Compiler.directives_print", MAX_AGE_SECONDS, error);
    return reply ? jt_ceilings_parse(sample, reply, error) : NULL;
}

JtDirectives *jt_ceilings_parse(JtSample *sample, const char *reply, GError **error)
{
    g_autofree char *flags = jt_sample_query(sample, "VM.flags", INFINITY, error);
    g_autofree char *every_flag = NULL;
    if (flags && jt_flags_may_replace_c2(flags)) {
        every_flag = jt_sample_query(sample, "VM.flags -all", INFINITY, error);
        if (!every_flag)
            return NULL;
    }
    JtDirectives *directives = flags ? jt_directives_parse(reply, error) : NULL;
    if (!directives)
        return NULL;
    const JtProcess *process = sample->source->process;
    g_autofree char *path = jt_flags_file(flags);
    g_autofree char *file = path && process ? jt_sandbox_read(process, path, JT_MAX_COMMAND_FILE) : NULL;
    if (path && !file)
        directives->unseen = g_strdup_printf("the CompileCommandFile %.200s cannot be read", path);
    g_array_unref(directives->flags);
    directives->flags = jt_flags_parse(flags, file);
    directives->without_c1 = jt_flags_leave_c1_out(flags);
    directives->graal = jt_flags_replace_c2(every_flag ? every_flag : flags);
    return directives;
}

static JtRow *add_row(JtTable *table, const char *owner, const char *pattern, int kind, double value,
                      const char *compiler)
{
    const char *kind_name = kind >= 0 ? jt_kinds[kind].name : "other";
    g_autofree char *key = g_strjoin(" ", owner, kind_name, compiler, pattern, NULL);
    JtRow *row = jt_table_add(table, key);
    bool numeric = kind == JT_MEMORY || kind == JT_NODES;
    jt_row_set_text(row, KIND, kind_name);
    jt_row_set(row, VALUE, numeric ? value : NAN);
    jt_row_set_text(row, UNIT, numeric ? jt_unit_name(jt_kinds[kind].unit) : NULL);
    jt_row_set_text(row, COMPILER, compiler);
    jt_row_set_text(row, OWNER, g_ascii_isdigit(*owner) ? "other" : owner);
    jt_row_set_text(row, STATE, "active");
    jt_row_set_text(row, PATTERN, pattern);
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

static double memory_hits(JtSample *sample, const GArray *ceilings, const JtCeiling *ceiling, bool both)
{
    const JtTable *pane = jt_sample_pane(sample, &jt_memstat_plugin);
    int column = jt_schema_find(pane->schema, "hits");
    double hits = pane->state == JT_PANE_OK ? 0 : NAN;
    for (guint i = 0; i < pane->rows->len; i++) {
        const JtRow *row = jt_table_row(pane, i);
        if (row->cells[column].number > 0 && jt_row_number(row, "ceiling") == ceiling->value &&
            decides(ceilings, ceiling, jt_row_name(row)) &&
            (both || g_strcmp0(jt_row_text(row, "compiler"), jt_compiler_names[ceiling->compiler]) == 0))
            hits += row->cells[column].number;
    }
    return hits;
}

static double failures(const State *state, const JtSample *sample, const JtDirectives *directives,
                       const JtCeiling *ceiling, const char *key, GHashTable *counted)
{
    double bailouts = jt_perfdata_number(jt_sample_counters(sample), "sun.ci.totalBailouts");
    const char *failed = jt_perfdata_text(jt_sample_counters(sample), "sun.ci.lastFailedMethod");
    if (!failed || isnan(ceiling->bailouts))
        return NAN;
    guint count = GPOINTER_TO_UINT(g_hash_table_lookup(state->failures, key));
    g_autoptr(JtPattern) method = jt_pattern_from_jvm(failed);
    count += bailouts > fmax(ceiling->bailouts, state->bailouts) && jt_pattern_matches(ceiling->pattern, method) &&
             jt_directives_limits(directives, failed, "c2").nodes == ceiling->value;
    g_hash_table_insert(counted, g_strdup(key), GUINT_TO_POINTER(count));
    return count;
}

/* For a ceiling with somebody else's directives on top of it. */
static const char *buried_state(const JtDirectives *directives, const JtCeiling *ceiling)
{
    const char *state = "buried";
    for (guint i = directives->movable; i < directives->stack->len; i++) {
        const JtDirective *directive = directives->stack->pdata[i];
        for (guint k = 0; directive->enabled[ceiling->compiler] && k < directive->patterns->len; k++) {
            g_autoptr(JtPattern) both = NULL;
            if (jt_pattern_covers(directive->patterns->pdata[k], ceiling->pattern))
                return directive->marks->len ? state : "hidden";
            if (!directive->marks->len && jt_pattern_intersect(directive->patterns->pdata[k], ceiling->pattern, &both))
                state = "partly hidden";
        }
    }
    return state;
}

static void add_own(State *state, JtSample *sample, const JtDirectives *directives, JtTable *table)
{
    g_autoptr(GArray) ceilings = jt_directives_ceilings(directives);
    GHashTable *counted = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < ceilings->len; i++) {
        const JtCeiling *ceiling = &g_array_index(ceilings, JtCeiling, i);
        JtCeiling like = *ceiling;
        like.compiler = ceiling->compiler == JT_C1 ? JT_C2 : JT_C1;
        const JtCeiling *twin = jt_ceilings_find(ceilings, &like);
        bool both = twin && twin->value == ceiling->value && !directives->graal;
        if (both && ceiling->compiler == JT_C1)
            continue;
        g_autofree char *pattern = jt_pattern_display(ceiling->pattern);
        JtRow *row = add_row(table, JT_OWNER_JITTOP, pattern, (int)ceiling->kind, ceiling->value,
                             both ? "all" : jt_compiler_names[ceiling->compiler]);
        if (ceiling->buried)
            jt_row_set_text(row, STATE, buried_state(directives, ceiling));
        if (ceiling->kind == JT_MEMORY)
            jt_row_set(row, HITS, memory_hits(sample, ceilings, ceiling, both));
        else if (ceiling->kind == JT_NODES)
            jt_row_set(row, HITS, failures(state, sample, directives, ceiling, row->key, counted));
    }
    g_hash_table_unref(state->failures);
    state->failures = counted;
    state->bailouts = jt_perfdata_number(jt_sample_counters(sample), "sun.ci.totalBailouts");
}

/* `place` counts from the bottom of the stack, and keeps the rows of two like directives apart. */
static void add_foreign(const JtDirective *directive, guint place, JtTable *table)
{
    g_autofree char *owner = g_strdup_printf("%u", place);
    g_autofree char *pattern = jt_directive_describe(directive);
    bool alike = directive->enabled[JT_C1] == directive->enabled[JT_C2] &&
                 json_equal(directive->changes[JT_C1], directive->changes[JT_C2]);
    for (int compiler = alike ? JT_C2 : JT_C1; compiler < JT_COMPILER_COUNT; compiler++) {
        if (!alike && !directive->enabled[compiler])
            continue;
        g_autofree char *settings = jt_json_line(directive->changes[compiler]);
        const char *name = alike ? "all" : jt_compiler_names[compiler];
        guint first = table->rows->len;
        for (int kind = 0; kind < JT_KIND_COUNT; kind++)
            if (!isnan(jt_directive_limit(directive, compiler, kind)))
                add_row(table, owner, pattern, kind, fabs(jt_directive_limit(directive, compiler, kind)), name);
        if (table->rows->len == first)
            add_row(table, owner, pattern, -1, NAN, name);
        for (guint i = first; i < table->rows->len; i++)
            jt_row_set_text(table->rows->pdata[i], SETTINGS, settings);
    }
}

/* A flag's row for an exclusion is of all compilers, and Graal does obey that. */
static void mark_ineffective(JtTable *table)
{
    for (guint i = 0; i < table->rows->len; i++) {
        JtRow *row = table->rows->pdata[i];
        if (g_str_equal(row->cells[COMPILER].text, jt_compiler_names[JT_C2])) {
            jt_row_set_text(row, STATE, JT_INEFFECTIVE);
            jt_row_set(row, HITS, NAN);
        }
    }
}

static bool is_ineffective(const JtRow *row)
{
    return g_strcmp0(row->cells[STATE].text, JT_INEFFECTIVE) == 0;
}

static JtTable *collect(void *data, JtSample *sample, GError **error)
{
    g_autoptr(JtDirectives) directives = jt_ceilings_read(sample, error);
    if (!directives)
        return NULL;
    JtTable *table = jt_table_new(&schema);
    add_own(data, sample, directives, table);
    for (guint i = 0; i < directives->stack->len; i++)
        if (((const JtDirective *)directives->stack->pdata[i])->marks->len == 0)
            add_foreign(directives->stack->pdata[i], directives->stack->len - i, table);
    for (guint i = 0; i < directives->flags->len; i++) {
        const JtCeiling *flag = &g_array_index(directives->flags, JtCeiling, i);
        g_autofree char *pattern = jt_pattern_display(flag->pattern);
        if (flag->compiler == JT_C2 && jt_ceilings_find(directives->flags, flag) == flag)
            add_row(table, "flag", pattern, (int)flag->kind, flag->value, flag->kind == JT_NODES ? "c2" : "all");
    }
    if (directives->graal)
        mark_ineffective(table);
    table->partial = g_strdup(directives->unseen);
    if (table->rows->len == 0)
        table->reason =
            g_strdup(directives->graal ? "no ceiling is in force: " JT_GRAAL_IGNORES : "no ceiling is in force");
    return table;
}

static bool is_hidden(const JtRow *row)
{
    return row->cells[STATE].text && strstr(row->cells[STATE].text, "hidden");
}

static void check_hidden(JtRuleRun *run, G_GNUC_UNUSED const JtSnapshot *snapshot, const JtTable *pane)
{
    for (guint i = 0; i < pane->rows->len; i++) {
        const JtRow *row = jt_table_row(pane, i);
        if (jt_rule_passed(run, jt_row_name(row), is_hidden(row)))
            jt_rule_report(run, jt_row_name(row),
                           "the ceiling on %s is %s by a directive that somebody added later; set it again",
                           jt_row_name(row), row->cells[STATE].text);
    }
}

static const JtRule rules[] = {
    {"ceiling-hidden", JT_WARNING, JT_COUNT, 0, false, "Somebody else's directive overrides a ceiling", check_hidden},
    {0},
};

static void describe_threshold(JtRow *row, const char *name, bool below, JtUnit unit, double level)
{
    jt_row_set_text(row, KIND, THRESHOLD);
    jt_row_set(row, VALUE, level);
    jt_row_set_text(row, UNIT, jt_unit_name(unit));
    jt_row_set_text(row, OWNER, "you");
    jt_row_set_text(row, STATE, below ? "alerts under" : "alerts over");
    jt_row_set_text(row, PATTERN, name);
}

static char *describe_setting(const JtRow *row)
{
    JtFigure scratch;
    return g_strdup_printf(
        "%s%s%s on %s (%s)", jt_row_display(row, KIND, &scratch), jt_row_is_null(row, VALUE) ? "" : " ",
        jt_row_is_null(row, VALUE) ? "" : jt_format_exact(jt_row_unit(row, VALUE), row->cells[VALUE].number).text,
        jt_row_name(row), jt_row_display(row, COMPILER, &scratch));
}

static bool concerns(const JtRow *row, const char *name)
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

static void draw_detail(JtPen *pen, const JtScene *scene)
{
    const JtValue *cells = scene->row->cells;
    if (is_ineffective(scene->row))
        jt_pen_paragraph(pen, JT_STYLE_BAD, JT_GRAAL_IGNORES ".");
    else if (cells[SETTINGS].text)
        jt_pen_paragraph(pen, JT_STYLE_PLAIN, cells[SETTINGS].text);
    else if (g_strcmp0(cells[KIND].text, THRESHOLD) == 0)
        jt_pen_paragraph(pen, JT_STYLE_DIM, "jittop's own, for every target: it marks rows and raises an alert.");
    else if (g_strcmp0(cells[OWNER].text, "flag") == 0)
        jt_pen_paragraph(pen, JT_STYLE_DIM,
                         "From a CompileCommand at launch. A ceiling can lower it, but not raise it.");
    else if (is_hidden(scene->row))
        jt_pen_paragraph(pen, JT_STYLE_BAD, "A later directive overrides it. Set it again to put it back on top.");
    else
        jt_pen_paragraph(pen, JT_STYLE_DIM, "It lasts until the JVM ends; `jittop ceiling export` makes it permanent.");
}

static char *farewell(const JtSnapshot *snapshot, const JtTable *pane)
{
    int count = 0;
    for (guint i = 0; i < pane->rows->len; i++) {
        const JtRow *row = jt_table_row(pane, i);
        count += g_strcmp0(row->cells[OWNER].text, JT_OWNER_JITTOP) == 0 && !is_ineffective(row);
    }
    const JtIdentity *identity = &snapshot->identity;
    g_autofree char *who = jt_identity_describe(identity);
    g_autofree char *word = jt_shell_word(identity->address ? identity->address : jt_format(JT_ID, identity->pid).text);
    return count ? g_strdup_printf("%d %s in force in %s.\n  Lift:   jittop ceiling clear %s\n"
                                   "  Keep:   jittop ceiling export %s",
                                   count, count == 1 ? "ceiling stays" : "ceilings stay", who, word, word)
                 : NULL;
}

const JtPlugin jt_ceilings_plugin = {
    .schema = &schema,
    .key = "0",
    .tab = "limits",
    .continuous = true,
    .state_size = sizeof(State),
    .init = init,
    .clear = clear,
    .collect = collect,
    .draw_detail = draw_detail,
    .concerns = concerns,
    .describe_setting = describe_setting,
    .describe_threshold = describe_threshold,
    .farewell = farewell,
    .actions = jt_ceiling_actions,
    .rules = rules,
    .control = &jt_ceiling_control,
};
