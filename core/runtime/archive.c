#include "core/runtime/archive.h"

#include "core/model/allocation.h"
#include "core/os/library.h"
#include "core/runtime/gzip_check.h"

#include <archive.h>
#include <archive_entry.h>
#include <errno.h>
#include <string.h>

/* clang-format off */
#define FUNCTIONS(F) \
    F(archive_entry_filetype) F(archive_entry_is_encrypted) F(archive_entry_pathname) F(archive_entry_size) \
    F(archive_errno) F(archive_filter_bytes) F(archive_filter_count) \
    F(archive_read_data_block) F(archive_read_free) F(archive_read_new) F(archive_read_next_header) \
    F(archive_read_open) F(archive_read_set_seek_callback) \
    F(archive_read_support_filter_bzip2) F(archive_read_support_filter_gzip) F(archive_read_support_filter_lz4) \
    F(archive_read_support_filter_xz) F(archive_read_support_filter_zstd) \
    F(archive_read_support_format_empty) F(archive_read_support_format_raw) F(archive_read_support_format_tar) \
    F(archive_read_support_format_zip)
/* clang-format on */
JT_LIBRARY(JT_SONAME_ARCHIVE, FUNCTIONS)

#define DAMAGED "is damaged or cut off"
#define PACKED_SIDE (-1) /* among libarchive's filters */

static const struct {
    JtPacking packing;
    size_t offset, length;
    const char *bytes;
} magics[] = {
    {JT_GZIP, 0, 3, "\x1f\x8b\x08"},
    {JT_ZSTD, 0, 4, "\x28\xb5\x2f\xfd"},
    {JT_ZSTD, 0, 4, "\x50\x2a\x4d\x18"}, /* pzstd's */
    {JT_LZ4, 0, 4, "\x04\x22\x4d\x18"},
    {JT_LZ4, 0, 4, "\x02\x21\x4c\x18"}, /* the legacy format */
    {JT_XZ, 0, 6, "\3757zXZ\0"},
    {JT_BZIP2, 4, 6, "1AY&SY"},
    {JT_ZIP, 0, 4, "PK\3\4"},
    {JT_TAR, 257, 6, "ustar\0"},
    {JT_TAR, 257, 8, "ustar  \0"}, /* GNU's */
};

static const struct {
    const char *name;
    int (**support)(struct archive *);
    bool has_members;
} packings[] = {
    [JT_GZIP] = {"gzip", &lib.archive_read_support_filter_gzip},
    [JT_ZSTD] = {"zstd", &lib.archive_read_support_filter_zstd},
    [JT_LZ4] = {"lz4", &lib.archive_read_support_filter_lz4},
    [JT_XZ] = {"xz", &lib.archive_read_support_filter_xz},
    [JT_BZIP2] = {"bzip2", &lib.archive_read_support_filter_bzip2},
    [JT_ZIP] = {"zip", &lib.archive_read_support_format_zip, .has_members = true},
    [JT_TAR] = {"tar", &lib.archive_read_support_format_tar, .has_members = true},
};

struct JtArchive {
    struct archive *reader;
    JtStream *input;
    JtGzipCheck *check; /* or NULL */
    bool has_members;
    bool is_encrypted; /* the member */
    bool has_ended;
    const char *fault;
};

JtPacking jt_packing_find(const char *start, size_t length)
{
    for (size_t i = 0; i < G_N_ELEMENTS(magics); i++)
        if (length >= magics[i].offset + magics[i].length &&
            memcmp(start + magics[i].offset, magics[i].bytes, magics[i].length) == 0)
            return magics[i].packing;
    return JT_NOT_PACKED;
}

const char *jt_packing_name(JtPacking packing)
{
    return packings[packing].name;
}

static la_ssize_t read_input(G_GNUC_UNUSED struct archive *reader, void *data, const void **block)
{
    const JtArchive *archive = data;
    const char *bytes = NULL;
    size_t length = jt_stream_read(archive->input, &bytes);
    if (archive->check)
        jt_gzip_check_add_packed(archive->check, bytes, length);
    *block = bytes;
    return (la_ssize_t)length;
}

static la_int64_t seek_input(G_GNUC_UNUSED struct archive *reader, void *data, la_int64_t offset, int whence)
{
    const JtArchive *archive = data;
    off_t reached = jt_stream_seek(archive->input, offset, whence);
    return reached < 0 ? ARCHIVE_FATAL : reached;
}

/* Some filters, such as zstd's, have one code for all faults. So each call clears errno, which malloc then sets. */
static void check_memory(const JtArchive *archive)
{
    if (errno == ENOMEM || lib.archive_errno(archive->reader) == ENOMEM)
        jt_out_of_memory();
}

static void give_up(JtArchive *archive)
{
    check_memory(archive);
    archive->has_ended = true;
    archive->fault = DAMAGED;
}

static void start_reading(JtArchive *archive, JtPacking packing)
{
    struct archive *reader = archive->reader;
    if (!archive->has_members) {
        lib.archive_read_support_format_raw(reader);
        lib.archive_read_support_format_empty(reader);
    }
    if (packing == JT_ZIP && archive->input->seek)
        lib.archive_read_set_seek_callback(reader, seek_input);
    if (packing == JT_GZIP)
        archive->check = jt_gzip_check_new();
    errno = 0;
    if (lib.archive_read_open(reader, archive, NULL, read_input, NULL) != ARCHIVE_OK) {
        give_up(archive);
        return;
    }
    int layers = lib.archive_filter_count(reader) - 1;
    if (!archive->has_members && layers == 0) /* it would hand back the packed bytes */
        give_up(archive);
    if (layers != 1) /* it unpacks a gzip of a gzip in one go */
        g_clear_pointer(&archive->check, jt_gzip_check_free);
}

JtArchive *jt_archive_open(JtPacking packing, JtStream *input, GError **error)
{
    if (!load_library(error))
        return NULL;
    g_autoptr(JtArchive) archive = g_new(JtArchive, 1);
    *archive = (JtArchive){
        .reader = jt_allocated(lib.archive_read_new()), .input = input, .has_members = packings[packing].has_members};
    /* With a warning, it would run a program to do the job. */
    errno = 0;
    if ((*packings[packing].support)(archive->reader) != ARCHIVE_OK) {
        check_memory(archive);
        return jt_fail_null(error, JT_ERROR_UNSUPPORTED, "this host's libarchive was built without %s; unpack it first",
                            packings[packing].name);
    }
    start_reading(archive, packing);
    return g_steal_pointer(&archive);
}

void jt_archive_free(JtArchive *archive)
{
    lib.archive_read_free(archive->reader);
    g_clear_pointer(&archive->check, jt_gzip_check_free);
    g_free(archive);
}

bool jt_archive_next(JtArchive *archive, JtArchiveMember *member)
{
    while (!archive->has_ended) {
        struct archive_entry *entry = NULL;
        errno = 0;
        int result = lib.archive_read_next_header(archive->reader, &entry);
        if (result == ARCHIVE_EOF) {
            archive->has_ended = true;
        } else if (result != ARCHIVE_OK && result != ARCHIVE_WARN) { /* a name in another encoding gives a warning */
            give_up(archive);
        } else if (lib.archive_entry_filetype(entry) == AE_IFREG) {
            const char *name = lib.archive_entry_pathname(entry);
            *member = (JtArchiveMember){.size = MAX(lib.archive_entry_size(entry), 0)};
            if (archive->has_members)
                member->name = name ? name : "a file";
            archive->is_encrypted = lib.archive_entry_is_encrypted(entry);
            return true;
        }
    }
    return false;
}

static bool passes_check(const JtArchive *archive)
{
    return !archive->check ||
           jt_gzip_check_passes(archive->check, lib.archive_filter_bytes(archive->reader, PACKED_SIDE));
}

size_t jt_archive_read(JtArchive *archive, const char **bytes)
{
    const void *block = NULL;
    size_t length = 0;
    la_int64_t offset = 0;
    int result = ARCHIVE_OK;
    errno = 0;
    while (result == ARCHIVE_OK && length == 0)
        result = lib.archive_read_data_block(archive->reader, &block, &length, &offset);
    if (result == ARCHIVE_OK) {
        if (archive->check)
            jt_gzip_check_add_unpacked(archive->check, block, length);
        *bytes = block;
        return length;
    }
    if (result != ARCHIVE_EOF)
        check_memory(archive);
    archive->has_ended = result == ARCHIVE_FATAL || !archive->has_members;
    if (result != ARCHIVE_EOF)
        archive->fault = archive->is_encrypted ? "is encrypted" : DAMAGED;
    else if (!passes_check(archive))
        archive->fault = "fails its checksum, so what was read may be wrong";
    return 0;
}

const char *jt_archive_take_fault(JtArchive *archive)
{
    return g_steal_pointer(&archive->fault);
}
