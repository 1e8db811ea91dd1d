/* From a key to a change: ask, check with a dry run, explain, confirm, apply, and remember how to undo. */
#pragma once

#include "tui/console/dialog.h"
#include "tui/console/focus.h"
#include "tui/console/keys.h"
#include "tui/console/status.h"

typedef struct JtChanges JtChanges;

/* It reads what is selected in `focus`, asks in `dialog` and reports in `status`. All must outlive it. */
JtChanges *jt_changes_new(const JtFocus *focus, const JtKeys *keys, JtDialog *dialog, JtStatusLine *status);
void jt_changes_free(JtChanges *changes);

/* Does a JtKeyAction from JT_DO_STOP to JT_DO_THRESHOLD. */
void jt_changes_act(JtChanges *changes, int action);
/* Takes a key while the dialog is at a step of a change. */
void jt_changes_key(JtChanges *changes, int key);
/* Takes in a worker's receipt. Returns whether it tells of a change that has been made. */
bool jt_changes_take_receipt(JtChanges *changes, const JtReceipt *receipt);

bool jt_changes_can_undo(const JtChanges *changes);
bool jt_changes_stopped_last(const JtChanges *changes);
/* False while the target of the latest change runs, and has yet to answer or to show the effect in a snapshot. */
bool jt_changes_are_settled(const JtChanges *changes);
