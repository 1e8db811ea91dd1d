#include "plugins/diff/change.h"

const char *jt_method_change_name(JtChangeKind kind)
{
    static const char *const names[] = {
        [JT_CHANGE_INTERPRETED] = "interpreted",
        [JT_CHANGE_TIER] = "tier",
        [JT_CHANGE_INLINING] = "inlining",
        [JT_CHANGE_APPEARS] = "appears",
        [JT_CHANGE_TRAPS] = "traps",
        [JT_CHANGE_BARRED] = "barred",
        [JT_CHANGE_FLAG] = "flag",
        [JT_CHANGE_SHARE] = "share",
        [JT_CHANGE_DISPLACED] = "displaced",
    };
    return names[kind];
}
