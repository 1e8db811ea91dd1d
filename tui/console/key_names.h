/* The core and the plugins write for the command line. This puts the console's keys in place of the flags and commands
 * in their texts: "`jittop stop 4242` stops it" becomes "X stops it", and "--trace counts" "4 then e counts". */
#pragma once

#include "tui/console/focus.h"
#include "tui/console/keys.h"

/* A flag or command stays where no key would do the same: in a file, a recording or an ended target, or if the action
 * is unbound. `snapshot` may be NULL, and a NULL text gives NULL. */
char *jt_name_keys(const JtKeys *keys, const JtSnapshot *snapshot, const char *text);

/* The same for a text that is drawn in a pane of the selected target, and better there: it leaves out that pane's own
 * key ("e counts"), and names no key that --readonly or the like forbids. `pane` may be JT_NO_PANE. */
char *jt_name_keys_in_pane(const JtKeys *keys, const JtFocus *focus, int pane, const char *text);
