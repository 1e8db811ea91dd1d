/* Moving through a recording, and saving the console's own history as one. */
#pragma once

#include "tui/console/console.h"

/* The selected target's, or NULL if it is not replayed. */
const JtTimeline *jt_replay_timeline(const JtConsole *console);
/* Takes a key action that moves in time. */
void jt_replay_act(JtConsole *console, int action);
/* To a share of the timeline. */
void jt_replay_seek(JtConsole *console, double share);
/* Plays on, and says what became of a save. */
void jt_replay_update(JtConsole *console);
void jt_replay_draw(JtConsole *console, JtPen *pen);

void jt_replay_ask_to_save(JtConsole *console);
void jt_replay_save(JtConsole *console, const char *path);
