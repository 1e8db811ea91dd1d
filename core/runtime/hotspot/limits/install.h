/* Puts a plan into a running JVM, and reads it back. */
#pragma once

#include "core/collect/sample.h"
#include "core/runtime/hotspot/limits/directives.h"

/* The stack as it is now, never from a cache. */
JtDirectives *jt_install_read(JtSample *sample, GError **error);

/* Replaces jittop's movable directives with `plan`. The caller holds the JVM's lock. */
bool jt_install_plan(JtSample *sample, const JtDirectives *current, const json_t *plan, GError **error);
