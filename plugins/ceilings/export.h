/* From the rows of a ceilings pane, which may have come from a server or a recording, back to limits. */
#pragma once

#include "core/model/table.h"

/* jittop's own, of JtLimit. Fails if one of them would do nothing at the next launch either. */
GArray *jt_ceilings_to_export(const JtTable *pane, GError **error);
