/* A failed allocation ends jittop with one message, in whichever library it happens. */
#pragma once

/* Comes before any use of jansson or SQLite. */
void jt_memory_watch(void);
/* For a signal handler. If the signal is the abort that follows a failed allocation, it says so and exits. */
void jt_memory_exit_if_exhausted(int signal_number);
