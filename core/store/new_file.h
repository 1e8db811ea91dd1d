/* Making a file that is whole or absent, even if jittop is killed meanwhile. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* It overwrites nothing. The umask applies to `mode`. */
bool jt_new_file_write(const char *path, const void *bytes, size_t length, int mode, GError **error);
