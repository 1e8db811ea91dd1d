/* A row of the memstat pane in a sentence or two. */
#pragma once

#include "core/collect/plugin.h"

char *jt_memstat_gist(const JtScene *scene);
