#include "core/model/metric_name.h"

static const char *suffix_of(JtUnit unit)
{
    switch (unit) {
    case JT_BYTES:
        return "bytes";
    case JT_SECONDS:
        return "seconds";
    case JT_RATE:
    case JT_SLOW_RATE:
        return "per_second";
    case JT_SHARE:
        return "ratio";
    default:
        return NULL;
    }
}

char *jt_column_metric_name(const JtSchema *schema, int column)
{
    const JtColumn *declared = &schema->columns[column];
    if (!jt_unit_is_quantity(declared->unit) && declared->unit != JT_FLAG)
        return NULL;
    if (declared->metric)
        return g_strjoin("_", "jittop", schema->id, declared->metric, NULL);
    const char *suffix = suffix_of(declared->unit);
    if (g_strcmp0(declared->id, suffix) == 0)
        suffix = NULL;
    return g_strjoin("_", "jittop", schema->id, declared->id, suffix, NULL);
}

bool jt_column_is_label(const JtSchema *schema, int column)
{
    return column == schema->name || schema->columns[column].label;
}
