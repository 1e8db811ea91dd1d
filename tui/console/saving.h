/* Saving the history that the console keeps in memory as a recording. */
#pragma once

#include "core/target/recorder.h"
#include "tui/console/dialog.h"
#include "tui/console/status.h"

/* Asks for the file's name, or says why there is nothing to save. `selected` may be NULL. */
void jt_saving_begin(const JtRecorder *history, JtMember *selected, JtDialog *dialog, JtStatusLine *status);
void jt_saving_key(JtRecorder *history, JtDialog *dialog, JtStatusLine *status, int key);
/* Says what became of a save, once it has ended. */
void jt_saving_report(JtRecorder *history, JtStatusLine *status);
