/* What a set of panes needs, directly and through the panes that they read. */
#pragma once

#include "core/collect/plugin.h"

/* A set of panes, one bit each, with all that they read of a target in that state. */
guint32 jt_needed_panes(const JtPlugin *const *plugins, guint32 panes, JtTargetState state);

/* Whether `other` is in the plugin's own list. */
bool jt_plugin_needs_pane(const JtPlugin *plugin, const JtPlugin *other);

/* Fails if a pane needs one that is not in the list, or if panes need each other in a circle. */
bool jt_needs_check(const JtPlugin *const *plugins, GError **error);
