/* Cuts a frame down to one pane, for a pass over many frames. */
#pragma once

#include <glib.h>

/* A frame in which each target has only its id and that pane. The JSON of its alerts, which is gone, would take longer
 * to read than all the rest. NULL if the frame is damaged. */
GBytes *jt_frame_trim(GBytes *frame, const char *pane);
