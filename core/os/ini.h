/* Reading an INI file with errors that name the file and the line. */
#pragma once

#include "core/model/error.h"

#define JT_INI_MAX_SIZE (1 << 20)

/* The section is in lower case, and "" before the first one. */
typedef bool (*JtIniHandler)(const char *section, const char *name, const char *value, void *data, GError **error);

/* Stops at the first error. A file that does not exist is JT_ERROR_NOT_FOUND. */
bool jt_ini_read(const char *path, JtIniHandler handler, void *data, GError **error);
/* The same for a text in hand, which it changes. `path` stands for it in errors. */
bool jt_ini_parse(char *text, const char *path, JtIniHandler handler, void *data, GError **error);
