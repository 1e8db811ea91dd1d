/* Java method names. jittop has one spelling: `java.util.Map$Entry::getKey()Ljava/lang/Object;`,
 * without the signature where the source has none. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* Converts any of HotSpot's spellings. Text that is no method comes back as it is. */
char *jt_method_canonical(const char *text);

/* A copy of a canonical name without its signature. */
char *jt_method_without_signature(const char *method);

/* A copy that fits `width` cells if it can: packages become initials, the signature goes, then the packages. */
char *jt_method_shorten(const char *method, int width);
