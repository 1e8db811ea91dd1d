/* Puts a plan into a running JVM, and reads it back. */
#pragma once

#include "core/runtime/hotspot/commands/link.h"
#include "core/runtime/hotspot/limits/directives.h"

/* Replaces jittop's movable directives with `plan`. The caller holds the JVM's lock. */
bool jt_install_plan(JtLink *link, const JtDirectives *current, const json_t *plan, GError **error);
