/* A URL as a target. What answers there is found out at the first sample. While it does not
 * answer, its last data is stale, and it is tried again ever more rarely. */
#pragma once

#include "core/target/target.h"

#define JT_LONGEST_BACK_OFF 15

JtTarget *jt_remote_target_new(const char *url, const JtAccess *access, const JtSettings *settings, GError **error);
