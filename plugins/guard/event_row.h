/* An event as a row of the guard pane. */
#pragma once

#include "plugins/guard/event.h"

enum {
    JT_GUARD_ROW_TIME,
    JT_GUARD_ROW_EVENT,
    JT_GUARD_ROW_CAUSE,
    JT_GUARD_ROW_GROWTH,
    JT_GUARD_ROW_CPU,
    JT_GUARD_ROW_HEADROOM,
    JT_GUARD_ROW_METHOD,
    JT_GUARD_ROW_MESSAGE,
};

extern const JtSchema jt_guard_schema;

/* `number` counts the events of its target. */
JtRow *jt_guard_row_new(const JtGuardEvent *event, guint64 number);
bool jt_guard_row_is(const JtRow *row, JtGuardEventKind kind);
