/* A row of the crash pane in words. */
#pragma once

#include "plugins/crash/pane.h"

/* Whether the crash is told as one of its method, which is then its alert's subject. */
bool jt_crash_is_about_method(const JtRow *row);

/* A clause for the verdict's sentence. */
char *jt_crash_gist(const JtRow *row);
/* What happened, with its figures. It starts with the method if it is about that. */
char *jt_crash_evidence(const JtRow *row);

/* For an OutOfMemoryError. */
bool jt_crash_was_of_metaspace(const JtRow *row);
