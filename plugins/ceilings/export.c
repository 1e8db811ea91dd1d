#include "plugins/ceilings/export.h"

#include "plugins/ceilings/pane.h"

GArray *jt_ceilings_to_export(const JtTable *pane, GError **error)
{
    g_autoptr(GArray) limits = jt_limit_array_new();
    for (guint i = 0; i < pane->rows->len; i++) {
        const JtRow *row = jt_table_row(pane, i);
        int kind = jt_kind_find(row->cells[JT_CEILINGS_KIND].text);
        if (!jt_ceiling_row_is_ours(row) || kind < 0)
            continue;
        if (jt_ceiling_row_is_ineffective(row))
            return jt_fail_null(error, JT_ERROR_REFUSED,
                                "cannot export the ceiling on %s: " JT_GRAAL_IGNORES
                                ". `jittop ceiling remove` takes it away",
                                jt_row_name(row));
        JtLimit limit = {
            .owner = JT_SET_BY_JITTOP,
            .pattern = g_strdup(jt_row_name(row)),
            .kind = kind,
            .value = row->cells[JT_CEILINGS_VALUE].number,
            .compiler = row->cells[JT_CEILINGS_COMPILER].text,
        };
        g_array_append_val(limits, limit);
    }
    return g_steal_pointer(&limits);
}
