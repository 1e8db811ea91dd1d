/* The ceilings pane's columns, and the words in them that others read. */
#pragma once

#include "core/runtime/limits.h"

enum {
    JT_CEILINGS_KIND,
    JT_CEILINGS_VALUE,
    JT_CEILINGS_UNIT,
    JT_CEILINGS_COMPILER,
    JT_CEILINGS_HITS,
    JT_CEILINGS_OWNER,
    JT_CEILINGS_STATE,
    JT_CEILINGS_SETTINGS,
    JT_CEILINGS_PATTERN,
};

#define JT_OWNER_JITTOP "jittop"
/* The state of a limit for C2 where Graal is the top tier. */
#define JT_INEFFECTIVE "ineffective"

/* Whether jittop has set it, for a person or as the guard. */
static inline bool jt_ceiling_row_is_ours(const JtRow *row)
{
    const char *owner = jt_row_text(row, JT_CEILINGS_OWNER);
    return g_strcmp0(owner, JT_OWNER_JITTOP) == 0 || g_strcmp0(owner, JT_OWNER_GUARD) == 0;
}

static inline bool jt_ceiling_row_is_ineffective(const JtRow *row)
{
    return g_strcmp0(row->cells[JT_CEILINGS_STATE].text, JT_INEFFECTIVE) == 0;
}
