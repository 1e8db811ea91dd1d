/* From a key to a change: ask, check with a dry run, explain, confirm, apply, and remember how to undo. */
#pragma once

#include "tui/console/console.h"

/* The control that would take this key on the selected row, or NULL. */
const JtControl *jt_changes_control(const JtConsole *console, JtIntent intent);

void jt_changes_begin(JtConsole *console, JtIntent intent);
void jt_changes_ask_exact(JtConsole *console);
void jt_changes_ask_threshold(JtConsole *console);
void jt_changes_undo(JtConsole *console);

/* The open dialog's answer. On failure the dialog stays open. */
bool jt_changes_submit(JtConsole *console, const char *answer, GError **error);
void jt_changes_confirm(JtConsole *console);
void jt_changes_take_offer(JtConsole *console);

void jt_changes_take_answers(JtConsole *console);
