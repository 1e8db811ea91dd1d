/* Drains that write each line to a file, in one write. */
#pragma once

#include "plugins/guard/outlet.h"

JtDrain jt_drain_to_standard_error(void);
/* Appends, and opens the path again once it leads to another file. A FIFO need not have a reader yet. */
bool jt_drain_to_log(const char *path, JtDrain *drain, GError **error);
