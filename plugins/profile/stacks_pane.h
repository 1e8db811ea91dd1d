/* The stacks pane's columns. */
#pragma once

enum {
    JT_STACKS_SAMPLES,
    JT_STACKS_STACK,
};
