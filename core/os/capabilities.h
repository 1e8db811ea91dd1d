/* What jittop's root may do. In a container or a confined unit, root holds only some capabilities. */
#pragma once

#include <linux/capability.h>
#include <stdbool.h>

/* Takes a CAP_ constant. */
bool jt_is_root_without(int capability);

/* The cause of a failed call on a target, for a message. It names `capability`, with the way out, if the kernel denied
 * the call and root lacks that. */
const char *jt_cause_needing(int error_number, int capability);
