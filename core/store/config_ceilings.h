/* Reading a line of the configuration's `[ceilings]` or `[ceilings NAME]`. */
#pragma once

#include "core/collect/settings.h"

/* Adds the line's ceilings to the settings. `application` is the section's NAME, or "". */
bool jt_config_read_ceilings(JtSettings *settings, const char *application, const char *key, const char *value,
                             GError **error);
