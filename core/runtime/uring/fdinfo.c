#include "core/runtime/uring/fdinfo.h"

#include "core/model/text.h"

#include <fcntl.h>
#include <string.h>

#define LINK "anon_inode:[io_uring]"
/* The figures come first; a list of every entry follows them. */
#define FIGURES_BYTES 1024
#define TRIES 20
#define RETRY_US 50

GArray *jt_uring_descriptors(const JtProcess *process)
{
    return jt_process_descriptors(process, LINK);
}

static bool parse_queue(const char *fdinfo, const char *prefix, JtUringQueue *queue)
{
    static const char *const keys[] = {"Mask:", "Head:", "Tail:"};
    guint32 values[G_N_ELEMENTS(keys)];
    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++) {
        g_autofree char *key = g_strconcat("\n", prefix, keys[i], NULL);
        const char *value = jt_after(fdinfo, key);
        if (!value)
            return false;
        values[i] = (guint32)strtoul(value, NULL, 0);
    }
    *queue = (JtUringQueue){values[0] + 1.0, values[1], values[2]};
    return true;
}

bool jt_uring_parse(const char *fdinfo, JtUring *ring)
{
    return parse_queue(fdinfo, "Sq", &ring->submissions) && parse_queue(fdinfo, "Cq", &ring->completions);
}

static JtUringState read_once(const JtProcess *process, int descriptor, JtUring *ring)
{
    g_autofree char *path = g_strdup_printf("fdinfo/%d", descriptor);
    g_auto(JtFd) fd = openat(process->directory, path, O_RDONLY | O_CLOEXEC);
    g_autofree char *text = fd < 0 ? NULL : jt_read_fd(fd, FIGURES_BYTES, NULL);
    if (jt_uring_parse(text, ring))
        return JT_URING_READ;
    g_autofree char *link = g_strdup_printf("fd/%d", descriptor);
    g_autofree char *file = jt_process_link(process, link);
    if (!text || g_strcmp0(file, LINK) != 0)
        return JT_URING_CLOSED;
    /* Those kernels print their other lines whether or not the ring is busy. */
    return strstr(text, "\nUserFiles:") ? JT_URING_OLD_KERNEL : JT_URING_BUSY;
}

JtUringState jt_uring_read(const JtProcess *process, int descriptor, JtUring *ring)
{
    JtUringState state = read_once(process, descriptor, ring);
    for (int tries = 1; state == JT_URING_BUSY && tries < TRIES; tries++) {
        g_usleep(RETRY_US);
        state = read_once(process, descriptor, ring);
    }
    return state;
}
