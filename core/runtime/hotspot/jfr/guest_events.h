/* Truffle's events in a flight recording. An engine writes them to every recording, whatever its settings. */
#pragma once

#include "core/runtime/hotspot/jfr/reading.h"

/* Which of those that jittop reads a type of this name is, from 0; or -1. */
int jt_jfr_guest_bind(const char *type);
/* Whether any of them is wanted. */
bool jt_jfr_guest_is_wanted(const JtJitSink *sink);
void jt_jfr_guest_read(int binding, const JtJfrReading *reading, double time, const JtJitSink *sink);
