/* An app on an Android device. Polling reads only /proc; a dump is taken when the user asks. */
#pragma once

#include "core/collect/sample.h"

extern const JtSourceOps jt_adb_ops;

/* `name` is "[SERIAL/]PACKAGE". */
JtSource *jt_adb_open(const char *name, const JtSettings *settings, GError **error);

/* The action that fetches exact counters, by the best route that the device allows. */
bool jt_adb_dump(void *state, JtSample *sample, const json_t *arguments, bool dry_run, JtOutcome *outcome,
                 GError **error);
