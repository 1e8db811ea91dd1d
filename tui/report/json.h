/* A report as the usual JSON document. */
#pragma once

#include <glib.h>

/* One line on some JtCases, in their order. */
char *jt_report_json(const GPtrArray *cases);
