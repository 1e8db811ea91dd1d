/* For a library that would tell a failed allocation as a fault of its input. */
#pragma once

#include <glib.h>

/* Aborts, as g_malloc does. */
G_GNUC_NORETURN void jt_out_of_memory(void);
/* Returns what a library has allocated, and aborts if that is NULL. */
void *jt_allocated(void *memory);
