/* An app on an Android device. Polling reads only /proc; a dump is taken when the user asks. */
#pragma once

#include "core/model/request.h"
#include "core/runtime/art/source.h"
#include "core/runtime/policy.h"

/* `name` is "[SERIAL/]PACKAGE". The source is a JtArtSource. */
JtSource *jt_adb_open(const char *name, const JtPolicy *policy, GError **error);
/* Fetches exact counters, by the best route that the device allows. The source must be on a device. */
bool jt_adb_dump(JtArtSource *source, JtRequestMode mode, JtOutcome *outcome, GError **error);
