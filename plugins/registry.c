#include "plugins/registry.h"

#define ADDRESS(name) &jt_##name##_plugin,

const JtPlugin *const jt_plugins[] = {JT_EACH_PLUGIN(ADDRESS) NULL};

_Static_assert(G_N_ELEMENTS(jt_plugins) <= 32, "a demand has one bit a plugin");
