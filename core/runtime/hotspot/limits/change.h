/* Changing a JVM's ceilings: the guards, what the user is told, the change itself, and its undo. */
#pragma once

#include "plugins/ceilings/ceilings.h"

/* Appends JtCeilings to `edits`, given those in force. A NAN value removes one. */
typedef bool (*JtEditor)(const json_t *arguments, const GArray *in_force, GArray *edits, GError **error);

bool jt_ceilings_change(JtSample *sample, JtEditor editor, const json_t *arguments, bool dry_run, JtOutcome *outcome,
                        GError **error);
