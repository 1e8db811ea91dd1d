/* libjittop-leave, which `jittop guard -- SCRIPT` preloads under Yama. In each program that the script starts, it names
 * the guard as one that may trace it. It does nothing else, and has no function to call. */
#pragma once

#define JT_LEAVE_LIBRARY "libjittop-leave.so"
/* Under the prefix. */
#define JT_LEAVE_FOLDER "lib/jittop"
/* The guard's pid. It is set without the library too, as the mark of the command's processes. */
#define JT_LEAVE_VARIABLE "JITTOP_GUARD_PID"
