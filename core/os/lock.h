/* Holding a mutex to the end of a scope. */
#pragma once

#include <glib.h>

#define JT_LOCK(mutex) G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(mutex)
