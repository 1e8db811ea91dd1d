/* What the shells' completion scripts ask for with `jittop --complete WORD...`. */
#pragma once

#include "tui/cli/app.h"

/* Prints what could stand for the last of the words, a line each with a tab and a description. `commands` ends with
 * NULL. */
void jt_complete(const JtSettings *settings, const JtCommand *const *commands, const GOptionEntry *common,
                 char **words);
