/* Reads a JVM's directives, together with the limits in its launch flags. */
#pragma once

#include "core/runtime/hotspot/commands/link.h"
#include "core/runtime/hotspot/limits/directives.h"

/* A moment old at most. */
JtDirectives *jt_directives_read(JtLink *link, GError **error);

/* As they are now, never from a cache. */
JtDirectives *jt_directives_read_now(JtLink *link, GError **error);
