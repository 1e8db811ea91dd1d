/* The help page, made from the key bindings, a pane's columns and the alert rules. */
#pragma once

#include "core/collect/settings.h"
#include "tui/console/keys.h"

void jt_draw_help(const JtKeys *keys, const JtSchema *schema, const JtSettings *settings, JtPen *pen);
