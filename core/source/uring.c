#include "core/source/uring.h"

#include "core/model/text.h"

#include <fcntl.h>

#define LINK "anon_inode:[io_uring]"
/* The figures come first; a list of every entry follows them. */
#define FIGURES_BYTES 1024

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

bool jt_uring_read(const JtProcess *process, int descriptor, JtUring *ring)
{
    g_autofree char *path = g_strdup_printf("fdinfo/%d", descriptor);
    g_auto(JtFd) fd = openat(process->directory, path, O_RDONLY | O_CLOEXEC);
    g_autofree char *text = fd < 0 ? NULL : jt_read_fd(fd, FIGURES_BYTES, NULL);
    return jt_uring_parse(text, ring);
}
