/* Reads numbers and text out of a JtMemory, a page at a time. What cannot or may not be read is zeros, so a bad pointer
 * ends a list as a null one does. One thread uses a peeker at a time. */
#pragma once

#include "core/os/memory.h"

typedef struct {
    JtAddress start, end;
} JtAddressRange;

typedef struct JtPeeker JtPeeker;

/* Borrows the memory. */
JtPeeker *jt_peeker_new(const JtMemory *memory);
void jt_peeker_free(JtPeeker *peeker);

/* No byte of the range is ever read, wherever a pointer leads. */
void jt_peeker_forbid(JtPeeker *peeker, JtAddressRange range);

/* Starts a piece of work, with nothing remembered. After the deadline all is zeros, which ends every loop. */
void jt_peeker_begin(JtPeeker *peeker, JtDeadline deadline);
bool jt_peeker_has_expired(const JtPeeker *peeker);
/* Pages are remembered until this is called, so two reads of one word differ only with this between them. */
void jt_peeker_forget(JtPeeker *peeker);

/* False if some of the bytes are zeros that stand for what was not read. */
bool jt_peek_bytes(JtPeeker *peeker, JtAddress address, void *bytes, size_t size);
/* An unsigned number of 1 to 8 bytes. */
guint64 jt_peek(JtPeeker *peeker, JtAddress address, size_t size);
/* Fills `text` with a C string. False, and empty, if there is none that fits. */
bool jt_peek_text(JtPeeker *peeker, JtAddress address, char *text, size_t size);

static inline JtAddress jt_peek_pointer(JtPeeker *peeker, JtAddress address)
{
    return jt_peek(peeker, address, sizeof(JtAddress));
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC(JtPeeker, jt_peeker_free)
