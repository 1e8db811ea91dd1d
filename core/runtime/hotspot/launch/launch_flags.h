/* Answers which flags a JVM was launched with. */
#pragma once

#include "core/runtime/answers.h"
#include "core/runtime/hotspot/commands/link.h"

/* Starts zeroed. */
typedef struct {
    JtFlags answer; /* its list is NULL until something has told */
} JtLaunchFlags;

void jt_launch_flags_clear(JtLaunchFlags *flags);

/* Learns from an event of a file. */
void jt_launch_flags_take_event(JtLaunchFlags *flags, const JtJitEvent *event);
const JtFlags *jt_launch_flags_read(JtLaunchFlags *flags, const JtLink *link, GError **error);
