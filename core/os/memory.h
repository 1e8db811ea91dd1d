/* Another process's memory, read-only. It changes while it is read, and nothing in it can be trusted. */
#pragma once

#include "core/os/process.h"

typedef guint64 JtAddress;

/* Where the bytes come from: a process or, in tests, an image. Several threads may read at once. */
typedef struct JtMemory {
    bool (*read)(const struct JtMemory *memory, JtAddress address, void *bytes, size_t size);
    void (*free)(struct JtMemory *memory);
} JtMemory;

/* Opens it for reading only. It stays that of this process, even if another gets its pid. */
JtMemory *jt_memory_open(const JtProcess *process, GError **error);

static inline void jt_memory_free(JtMemory *memory)
{
    memory->free(memory);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC(JtMemory, jt_memory_free)
