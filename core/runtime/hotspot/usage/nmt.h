/* Native Memory Tracking's summary, as `jcmd PID VM.native_memory summary` prints it. */
#pragma once

#include "core/runtime/answers.h"

/* HotSpot has about 30. */
#define JT_MOST_NMT_CATEGORIES 128

/* Its JtMemoryCategories, in the text's order and each name once. None if the text is no such summary. `release` is
 * the JDK's, or 0 if unknown. */
GArray *jt_nmt_parse(const char *text, int release);

/* What the categories of an area have committed, in bytes. NAN if there is none. */
double jt_nmt_committed(const GArray *categories, JtMemoryArea area);
