/* The pattern that excludes one method in a later run of its program. */
#pragma once

#include "core/model/error.h"

/* `method` is in jittop's spelling, and untrusted. Where its name differs in each run, or a directive cannot hold it,
 * the pattern is a little wider. Fails where it would have to be far wider. */
char *jt_exclusion_pattern(const char *method, GError **error);
