#include "core/runtime/savers.h"

static const JtColumn figure_columns[] = {
    [JT_FIGURE_VALUE] = {"value", "VALUE", JT_COUNT, .keep = 9, .unit_by = &figure_columns[JT_FIGURE_UNIT],
                         .help = "ART rounds sizes down to its unit"},
    [JT_FIGURE_UNIT] = {"unit", "UNIT", JT_TEXT, .help = "bytes or count"},
    [JT_FIGURE_NAME] = {"name", "FIGURE", JT_TEXT, .keep = 9, .help = "What it measures"},
};

const JtSchema jt_jit_figure_schema = {
    .id = "jit",
    .help = "ART's JIT",
    JT_COLUMNS(figure_columns),
    .name = JT_FIGURE_NAME,
    .sort = JT_UNSORTED,
};

static void clear_saver(void *data)
{
    JtSaver *saver = data;
    g_clear_pointer(&saver->dumps, g_array_unref);
}

GArray *jt_savers_new(void)
{
    GArray *savers = g_array_new(FALSE, FALSE, sizeof(JtSaver));
    g_array_set_clear_func(savers, clear_saver);
    return savers;
}
