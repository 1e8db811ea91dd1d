#include "core/os/mappings.h"

#include "core/model/text.h"
#include "core/os/denial.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>

#define KIB 1024.0

/* Such as "7f10-7f20 rw-p 00000000 08:01 42   /usr/lib/libc.so.6". The line is cut up. */
static bool parse_heading(char *line, JtMemoryMapping *mapping)
{
    const char *range = jt_next_word(&line);
    const char *access = jt_next_word(&line);
    if (!access || strlen(access) != strlen("rw-p"))
        return false;
    char *dash = NULL;
    *mapping = (JtMemoryMapping){
        .range.start = g_ascii_strtoull(range, &dash, 16),
        .is_closed = g_str_has_prefix(access, "---"),
        .is_writable = access[1] == 'w',
        .is_executable = access[2] == 'x',
    };
    if (*dash != '-')
        return false;
    mapping->range.end = g_ascii_strtoull(dash + 1, NULL, 16);
    for (int field = 0; field < 3; field++) /* its offset, device and inode */
        jt_next_word(&line);
    char *path = line ? g_strstrip(line) : NULL;
    if (path) {
        const char *slash = strrchr(path, '/');
        g_strlcpy(mapping->name, slash ? slash + 1 : path, sizeof mapping->name);
    }
    return mapping->range.start < mapping->range.end;
}

static void parse_figure(const char *line, JtMemoryMapping *mapping)
{
    if (g_str_has_prefix(line, "Rss:"))
        mapping->rss = fmax(jt_leading_number(line + strlen("Rss:")) * KIB, 0);
    else if (g_str_has_prefix(line, "Pss:"))
        mapping->pss = fmax(jt_leading_number(line + strlen("Pss:")) * KIB, 0);
}

/* The process goes on between two reads of the file, so a mapping that has grown can be listed again. */
static void add_mapping(GArray *mappings, const JtMemoryMapping *mapping)
{
    guint kept = mappings->len;
    while (kept > 0 && g_array_index(mappings, JtMemoryMapping, kept - 1).range.end > mapping->range.start)
        kept--;
    g_array_append_vals(g_array_set_size(mappings, kept), mapping, 1);
}

GArray *jt_memory_mappings_parse(FILE *smaps, GError **error)
{
    g_autoptr(GArray) mappings = g_array_new(FALSE, FALSE, sizeof(JtMemoryMapping));
    g_autofree char *line = NULL;
    for (size_t size = 0; getline(&line, &size, smaps) > 0;) {
        JtMemoryMapping mapping;
        if (g_ascii_isupper(*line) && mappings->len > 0)
            parse_figure(line, &g_array_index(mappings, JtMemoryMapping, mappings->len - 1));
        else if (parse_heading(line, &mapping))
            add_mapping(mappings, &mapping);
        if (mappings->len > JT_MOST_MAPPINGS)
            return jt_fail_null(error, JT_ERROR_UNSUPPORTED, "it has more than %d mappings", JT_MOST_MAPPINGS);
    }
    if (ferror(smaps) || mappings->len == 0)
        return jt_fail_null(error, JT_ERROR_FAILED, "its mappings could not be read to their end");
    return g_steal_pointer(&mappings);
}

GArray *jt_memory_mappings_read(const JtProcess *process, GError **error)
{
    int fd = openat(process->directory, "smaps", O_RDONLY | O_CLOEXEC);
    if (fd < 0 && jt_error_from_errno(errno) == JT_ERROR_PERMISSION) {
        jt_fail_denied(process, error);
        return NULL;
    }
    FILE *smaps = fd < 0 ? NULL : fdopen(fd, "r");
    if (!smaps) {
        int cause = errno;
        jt_close(&fd);
        return jt_fail_null(error, cause == ENOENT ? JT_ERROR_UNSUPPORTED : JT_ERROR_FAILED,
                            "cannot read /proc/%d/smaps: %s", process->pid, g_strerror(cause));
    }
    GArray *mappings = jt_memory_mappings_parse(smaps, error);
    fclose(smaps);
    return mappings;
}
