/* What jittop itself has written, as a target: a recording, or the JSON of `jittop snapshot`. */
#pragma once

#include "core/target/target.h"

/* Sets *target if the file is one of those. A file of another kind is no failure. */
bool jt_replay_open(const char *path, const JtSettings *settings, JtTarget **target, GError **error);
