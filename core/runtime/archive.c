#include "core/runtime/archive.h"

#include "core/os/library.h"
#include "core/os/tail.h"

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

typedef struct {
    zip_t *archive;
    JtSource *source;
    const JtRuntime *const *runtimes;
    const JtLineSink *lines;
    guint64 budget; /* libzip unpacks past a false size, so this counts the real bytes */
} Unpacking;

bool jt_is_archive(int fd)
{
    char magic[4];
    return pread(fd, magic, sizeof magic, 0) == sizeof magic && memcmp(magic, "PK\3\4", sizeof magic) == 0;
}

static bool fail_too_large(GError **error)
{
    return jt_fail(error, JT_ERROR_MALFORMED, "the zip unpacks to more than the limit of 2 GiB");
}

/* An entry that a runtime could read if it were unpacked is worth a note. */
static bool is_text(const Unpacking *unpacking, const char *start, size_t length)
{
    const JtFileFormats *formats = jt_file_formats_find(unpacking->runtimes, start, length);
    if (formats)
        unpacking->source->reading.damage = formats->in_zip;
    return !formats && !memchr(start, '\0', MIN(length, 256));
}

static bool read_entry(Unpacking *unpacking, zip_uint64_t index, GError **error)
{
    const JtLineSink *sink = unpacking->lines;
    const char *name = lib.zip_get_name(unpacking->archive, index, 0);
    g_autoptr(zip_file_t) entry = lib.zip_fopen_index(unpacking->archive, index, 0);
    if (!entry)
        return jt_fail(error, JT_ERROR_MALFORMED, "%s in the zip: %s", name ? name : "a file",
                       lib.zip_strerror(unpacking->archive));
    g_autoptr(JtTail) lines = jt_tail_new(-1, NULL, NULL);
    char buffer[JT_MAX_LINE];
    for (bool first = true; !*unpacking->source->cancelled; first = false) {
        zip_int64_t count = lib.zip_fread(entry, buffer, sizeof buffer);
        if (count < 0) {
            jt_tail_finish(lines, sink->take, sink->data);
            return jt_fail(error, JT_ERROR_MALFORMED, "%s in the zip: %s", name, lib.zip_file_strerror(entry));
        }
        if (count == 0 || (first && !is_text(unpacking, buffer, count)))
            break;
        if ((guint64)count > unpacking->budget)
            return fail_too_large(error);
        unpacking->budget -= count;
        jt_tail_feed(lines, buffer, count, sink->take, sink->data);
    }
    jt_tail_finish(lines, sink->take, sink->data);
    return true;
}

static bool check_stated_sizes(zip_t *archive, zip_uint64_t count, GError **error)
{
    zip_uint64_t stated = 0;
    for (zip_uint64_t i = 0; i < count; i++) {
        zip_stat_t about;
        if (lib.zip_stat_index(archive, i, 0, &about) == 0)
            stated += MIN(about.size, JT_MAX_UNPACKED_BYTES + 1);
        if (stated > JT_MAX_UNPACKED_BYTES)
            return fail_too_large(error);
    }
    return true;
}

bool jt_archive_read(int fd, JtSource *source, const JtRuntime *const *runtimes, const JtLineSink *lines,
                     GError **error)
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
    if (!check_stated_sizes(archive, count, error))
        return false;
    Unpacking unpacking = {
        .archive = archive, .source = source, .runtimes = runtimes, .lines = lines, .budget = JT_MAX_UNPACKED_BYTES};
    for (zip_uint64_t i = 0; i < count && !*source->cancelled; i++)
        if (!read_entry(&unpacking, i, error))
            return false;
    return true;
}
