/* The knobs pane's columns. */
#pragma once

enum {
    JT_KNOBS_VALUE,
    JT_KNOBS_REQUESTED,
    JT_KNOBS_MINIMUM,
    JT_KNOBS_MAXIMUM,
    JT_KNOBS_UNIT,
    JT_KNOBS_STATE,
    JT_KNOBS_HELP,
    JT_KNOBS_NAME,
};
