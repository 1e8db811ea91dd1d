/* A row of the methods pane in a sentence or two. */
#pragma once

#include "core/collect/plugin.h"

char *jt_methods_gist(const JtScene *scene);
