/* jittop's own words on standard error. */
#pragma once

#include <glib.h>

/* "jittop: " and a line, with whatever a target sent made harmless. */
void jt_say(const char *format, ...) G_GNUC_PRINTF(1, 2);
