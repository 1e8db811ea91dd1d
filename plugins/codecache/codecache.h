/* The parser of the codecache pane. */
#pragma once

#include "core/model/table.h"

/* HotSpot has up to four. */
#define JT_MAX_CODE_HEAPS 16

JtTable *jt_codecache_parse(const char *reply, GError **error);
