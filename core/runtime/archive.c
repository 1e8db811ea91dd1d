#include "core/runtime/archive.h"

#include "core/os/library.h"
#include "core/os/tail.h"
#include "core/runtime/jit_reader.h"

#include <string.h>
#include <zip.h>

/* clang-format off */
#define FUNCTIONS(F) \
    F(zip_discard) F(zip_fclose) F(zip_fdopen) \
    F(zip_file_strerror) F(zip_fopen_index) F(zip_fread) \
    F(zip_get_name) F(zip_get_num_entries) F(zip_stat_index) \
    F(zip_strerror)
/* clang-format on */
JT_LIBRARY(JT_SONAME_ZIP, FUNCTIONS)

G_DEFINE_AUTOPTR_CLEANUP_FUNC(zip_t, lib.zip_discard)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(zip_file_t, lib.zip_fclose)

bool jt_is_archive(int fd)
{
    char magic[4];
    return pread(fd, magic, sizeof magic, 0) == sizeof magic && memcmp(magic, "PK\3\4", sizeof magic) == 0;
}

/* libzip unpacks past a false size, so *budget counts the real bytes. A binary entry is passed over. */
static bool read_entry(zip_t *archive, zip_uint64_t index, guint64 *budget, JtSource *source, JtLineReader reader,
                       void *data, GError **error)
{
    const char *name = lib.zip_get_name(archive, index, 0);
    g_autoptr(zip_file_t) entry = lib.zip_fopen_index(archive, index, 0);
    if (!entry)
        return jt_fail(error, JT_ERROR_MALFORMED, "%s in the zip: %s", name ? name : "a file",
                       lib.zip_strerror(archive));
    g_autoptr(JtTail) lines = jt_tail_new(-1, NULL, NULL);
    char buffer[JT_MAX_LINE];
    zip_int64_t count = 0;
    for (bool first = true; !*source->cancelled && (count = lib.zip_fread(entry, buffer, sizeof buffer)) > 0;
         first = false) {
        if (first && (jt_is_jfr(buffer, count) || jt_is_logcompilation(buffer, MIN(count, JT_TELLING_BYTES)))) {
            source->reading.damage =
                "the zip holds a file of Flight Recorder's or LogCompilation's; unpack it, and open that";
            return true;
        }
        if (first && memchr(buffer, '\0', MIN(count, 256)))
            return true;
        if ((guint64)count > *budget)
            return jt_fail(error, JT_ERROR_MALFORMED, "the zip unpacks to more than the limit of 2 GiB");
        *budget -= count;
        jt_tail_feed(lines, buffer, count, reader, data);
    }
    jt_tail_finish(lines, reader, data);
    return count >= 0 || jt_fail(error, JT_ERROR_MALFORMED, "%s in the zip: %s", name, lib.zip_file_strerror(entry));
}

bool jt_archive_read(int fd, JtSource *source, JtLineReader reader, void *data, GError **error)
{
    if (!load_library(error))
        return false;
    g_auto(JtFd) copy = dup(fd);
    int code = 0;
    g_autoptr(zip_t) archive = lib.zip_fdopen(copy, 0, &code);
    if (!archive)
        return jt_fail(error, JT_ERROR_MALFORMED, "the zip is damaged or cut off; unpack what you can, and open that");
    copy = -1; /* libzip has closed it */
    zip_uint64_t count = MAX(lib.zip_get_num_entries(archive, 0), 0);
    guint64 budget = JT_MAX_UNPACKED_BYTES;
    for (zip_uint64_t i = 0, stated = 0; i < count; i++) {
        zip_stat_t about;
        if (lib.zip_stat_index(archive, i, 0, &about) == 0 && (stated += MIN(about.size, budget + 1)) > budget)
            return jt_fail(error, JT_ERROR_MALFORMED, "the zip unpacks to more than the limit of 2 GiB");
    }
    for (zip_uint64_t i = 0; i < count && !*source->cancelled; i++)
        if (!read_entry(archive, i, &budget, source, reader, data, error))
            return false;
    return true;
}
