/* A row of the deopts pane in a sentence or two. */
#pragma once

#include "core/collect/plugin.h"

char *jt_deopts_gist(const JtScene *scene);
