#include "core/os/memory.h"

#include "core/os/denial.h"

#include <errno.h>
#include <fcntl.h>

typedef struct {
    JtMemory memory;
    int fd;
} ProcessMemory;

static bool read_process(const JtMemory *memory, JtAddress address, void *bytes, size_t size)
{
    const ProcessMemory *process = (const ProcessMemory *)memory;
    return address <= G_MAXINT64 && pread(process->fd, bytes, size, (off_t)address) == (ssize_t)size;
}

static void free_process(JtMemory *memory)
{
    ProcessMemory *process = (ProcessMemory *)memory;
    close(process->fd);
    g_free(process);
}

JtMemory *jt_memory_open(const JtProcess *process, GError **error)
{
    int fd = openat(process->directory, "mem", O_RDONLY | O_CLOEXEC);
    if (fd < 0 && jt_error_from_errno(errno) == JT_ERROR_PERMISSION) {
        jt_fail_memory_denied(process, error);
        return NULL;
    }
    if (fd < 0)
        return jt_fail_null(error, jt_error_from_errno(errno), "cannot open /proc/%d/mem: %s", process->pid,
                            g_strerror(errno));
    ProcessMemory *opened = g_new(ProcessMemory, 1);
    *opened = (ProcessMemory){.memory = {.read = read_process, .free = free_process}, .fd = fd};
    return &opened->memory;
}
