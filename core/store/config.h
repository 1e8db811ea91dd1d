/* The user's configuration file, which jittop only reads, and the thresholds that it keeps in a file of its own. */
#pragma once

#include "core/collect/settings.h"
#include "core/os/ini.h"

/* Reads `path`, or $XDG_CONFIG_HOME/jittop/config.ini if that is NULL and the file exists, and then the kept
 * thresholds. Sections that are not about polling go to `other`. */
bool jt_config_load(JtSettings *settings, const char *path, JtIniHandler other, void *data, GError **error);

/* Keeps one threshold, or its removal, for later runs, in $XDG_STATE_HOME/jittop/thresholds.ini. */
bool jt_config_keep_threshold(const JtThreshold *threshold, GError **error);
