/* Writes HTML and SVG. */
#pragma once

#include <glib.h>

/* As printf, with each argument escaped, so that it stays text inside an element or an attribute. */
void jt_markup(GString *out, const char *format, ...) G_GNUC_PRINTF(2, 3);
