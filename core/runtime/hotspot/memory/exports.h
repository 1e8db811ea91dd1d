/* The table of its own types and fields that HotSpot exports for debuggers. */
#pragma once

#include "core/os/peeker.h"

typedef struct {
    bool is_static;
    guint64 place;      /* the address of a static field, and the offset of any other */
    guint64 width;      /* the size of its type, or 0 if the table does not tell */
    guint64 owner_size; /* that of the type that it is part of, or 0 */
} JtExportedField;

typedef struct JtExports JtExports;

/* `library` is where libjvm.so is mapped. */
JtExports *jt_exports_read(JtPeeker *peeker, JtAddress library, GError **error);
void jt_exports_free(JtExports *exports);

/* `name` is such as "Method::_constMethod". */
bool jt_exports_find_field(const JtExports *exports, const char *name, JtExportedField *field);
/* 0 for a type that is not in the table. */
guint64 jt_exports_size_of(const JtExports *exports, const char *type);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(JtExports, jt_exports_free)
