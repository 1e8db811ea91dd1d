/* The ceilings pane's columns, and the words in them that others read. */
#pragma once

#include "core/runtime/limits.h"

enum { KIND, VALUE, UNIT, COMPILER, HITS, OWNER, STATE, SETTINGS, PATTERN };

#define JT_OWNER_JITTOP "jittop"
/* The state of a limit for C2 where Graal is the top tier. */
#define JT_INEFFECTIVE "ineffective"

static inline bool jt_ceiling_row_is_ours(const JtRow *row)
{
    return row && g_strcmp0(row->cells[OWNER].text, JT_OWNER_JITTOP) == 0;
}

static inline bool jt_ceiling_row_is_ineffective(const JtRow *row)
{
    return g_strcmp0(row->cells[STATE].text, JT_INEFFECTIVE) == 0;
}
