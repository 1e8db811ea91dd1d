/* The flags pane: the launch options that bear on the JIT or the collector. */
#include "core/collect/sample.h"
#include "plugins/flags/pane.h"
#include "plugins/registry.h"

static const JtColumn columns[] = {
    [JT_FLAGS_NAME] = {"name", "NAME", JT_TEXT, .caption = "Name", .help = "The flag without its value"},
    [JT_FLAGS_VALUE] = {"value", "VALUE", JT_TEXT, .caption = "Value", .help = "Its value; true or false for a switch"},
    [JT_FLAGS_EFFECT] = {"effect", "EFFECT", JT_TEXT, .caption = "Effect", .keep = 7, .optional = true,
                         .help = "The methods that it names are not compiled, not inlined, or inlined; or C2 is off"},
    [JT_FLAGS_METHODS] = {"methods", "METHODS", JT_TEXT, .caption = "Methods", .help = "The pattern of those methods"},
    [JT_FLAGS_FLAG] = {"flag", "FLAG", JT_TEXT, .keep = 9, .help = "As on a command line"},
};

static const JtSchema schema = {
    .id = "flags",
    .help = "Launch flags of the JIT and the GC",
    JT_COLUMNS(columns),
    .name = JT_FLAGS_FLAG,
    .sort = JT_FLAGS_FLAG,
};

static const char *const effects[] = {
    [JT_FLAG_EXCLUDES] = JT_FLAGS_NOT_COMPILED,
    [JT_FLAG_EXCLUDES_FROM_C1] = JT_FLAGS_NOT_COMPILED " by C1",
    [JT_FLAG_EXCLUDES_FROM_C2] = JT_FLAGS_NOT_COMPILED " by C2",
    [JT_FLAG_EXCLUDES_FROM_SOME] = JT_FLAGS_NOT_COMPILED " at some tiers",
    [JT_FLAG_FORBIDS_INLINING] = JT_FLAGS_NOT_INLINED,
    [JT_FLAG_FORCES_INLINING] = JT_FLAGS_INLINED,
    [JT_FLAG_SWITCHES_OFF_C2] = JT_FLAGS_C2_OFF,
};

const JtRow *jt_flags_find_c2_switch(const JtTable *pane)
{
    for (guint i = 0; i < jt_table_length(pane); i++)
        if (g_strcmp0(jt_row_text(jt_table_row(pane, i), JT_FLAGS_EFFECT), JT_FLAGS_C2_OFF) == 0)
            return jt_table_row(pane, i);
    return NULL;
}

static JtTable *collect(G_GNUC_UNUSED void *state, JtSample *sample, GError **error)
{
    const JtFlags *flags = jt_ask_flags(sample->subject, error);
    if (!flags)
        return NULL;
    JtTable *table = jt_table_new(&schema);
    for (guint i = 0; i < flags->list->len; i++) {
        const JtFlag *flag = &g_array_index(flags->list, JtFlag, i);
        JtRow *row = jt_table_add(table, flag->adds_up ? flag->option : flag->name);
        jt_row_set_text(row, JT_FLAGS_NAME, flag->name);
        jt_row_set_text(row, JT_FLAGS_VALUE, flag->value);
        jt_row_set_text(row, JT_FLAGS_EFFECT, effects[flag->effect]);
        jt_row_set_text(row, JT_FLAGS_METHODS, flag->methods);
        jt_row_set_text(row, JT_FLAGS_FLAG, flag->option);
    }
    jt_table_explain(table, &flags->basis);
    return table;
}

const JtPlugin jt_flags_plugin = {
    .schema = &schema,
    .tab = {.key = "F", .appeal = -1},
    .needs = {.questions = JT_ASKS_FLAGS | JT_ASKS_EVENTS},
    .collect = collect,
};
