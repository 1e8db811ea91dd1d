#include "core/store/recording.h"

#include "core/model/error.h"
#include "core/os/io.h"
#include "core/store/chain.h"
#include "core/store/database.h"
#include "core/store/frame.h"
#include "core/store/marks.h"
#include "core/store/new_file.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

/* A chain is a frame that stands alone and those that build on it. A seek reads one, and the oldest goes as a whole. */
#define LONGEST_CHAIN 1800
#define CHAIN_TO_ITS_START 2
#define CHAIN_OF_ANY_START (1 << 20)
#define CHAINS_IN_A_FILE 8
/* For the pages that a commit adds beside its frame. */
#define SLACK (48 << 10)

#define APPLICATION_ID G_STRINGIFY(JT_RECORDING_APPLICATION_ID)
#define VERSION G_STRINGIFY(JT_RECORDING_VERSION)

/* A sample seldom fills its last page, so small pages waste least. */
static const char tables[] =
    "PRAGMA page_size = 512;"
    "PRAGMA application_id = " APPLICATION_ID ";"
    "PRAGMA user_version = " VERSION ";"
    "CREATE TABLE columns (pane TEXT, position INTEGER, id TEXT, title TEXT, unit TEXT, help TEXT);"
    "CREATE TABLE samples (number INTEGER PRIMARY KEY, time INTEGER UNIQUE, chain INTEGER, fullness INTEGER, "
    "frame BLOB);"
    "CREATE TABLE targets (id TEXT PRIMARY KEY, pid INTEGER, name TEXT, last INTEGER) WITHOUT ROWID;"
    "CREATE TABLE marks (time INTEGER, target TEXT, kind TEXT, text TEXT);"
    "CREATE TABLE alerts (target TEXT, rule TEXT, subject TEXT, since INTEGER, until INTEGER, alert TEXT, "
    "PRIMARY KEY (target, rule, subject, since)) WITHOUT ROWID;";

struct JtRecording {
    JtDatabase database;
    char *path;
    bool on_disk;
    gint64 max_size;
    const JtPlugin *const *plugins;
    JtFrameWriter *writer;
    JtPacker *packer;
    bool chain_broken; /* the writer and the packer have had a frame that the file lacks */
    GPtrArray *last;   /* the latest sample */
    gint64 number, time;
    gint64 chain;                                 /* the number of its first sample */
    size_t chain_start, chain_rest, chain_stored; /* bytes: the first two before compression */
};

static void declare(JtDatabase *database, const char *name, const JtSchema *schema)
{
    for (int i = 0; i < schema->width; i++) {
        const JtColumn *column = &schema->columns[i];
        jt_database_run(database, "INSERT INTO columns VALUES (?, ?, ?, ?, ?, ?)", "titttt", name, (gint64)i,
                        column->id, column->title, jt_unit_name(column->unit), column->help);
    }
    for (const JtSchema *const *child = schema->details; child && *child; child++) {
        g_autofree char *inner = g_strconcat(name, "/", (*child)->id, NULL);
        declare(database, inner, *child);
    }
}

/* SQLite would apply a journal that another file has left. */
static bool check_new(const char *path, GError **error)
{
    g_autofree char *journal = g_strconcat(path, "-journal", NULL);
    g_autofree char *directory = g_path_get_dirname(path);
    const char *names[] = {path, journal};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        if (faccessat(AT_FDCWD, names[i], F_OK, AT_SYMLINK_NOFOLLOW) == 0)
            return jt_fail(error, JT_ERROR_REFUSED, "%s exists, and jittop overwrites no file; choose another name",
                           names[i]);
    return access(directory, W_OK) == 0 ||
           jt_fail(error, JT_ERROR_FAILED, "cannot write in %s: %s", directory, g_strerror(errno));
}

JtRecording *jt_recording_new(const char *path, double max_size, const JtPlugin *const *plugins, GError **error)
{
    if (max_size < JT_SMALLEST_RECORDING)
        return jt_fail_null(error, JT_ERROR_USAGE, "--max-size must be 256K or more");
    if (path && !check_new(path, error))
        return NULL;
    JtRecording *recording = g_new(JtRecording, 1);
    *recording = (JtRecording){.path = path ? g_canonicalize_filename(path, NULL) : NULL,
                               .max_size = (gint64)max_size,
                               .plugins = plugins,
                               .writer = jt_frame_writer_new(),
                               .packer = jt_packer_new(path ? JT_PACK_SMALL : JT_PACK_IN_LITTLE_MEMORY)};
    jt_database_open(&recording->database, ":memory:");
    jt_database_script(&recording->database, tables);
    for (; *plugins; plugins++)
        declare(&recording->database, (*plugins)->schema->id, (*plugins)->schema);
    return recording;
}

void jt_recording_free(JtRecording *recording)
{
    jt_database_close(&recording->database);
    jt_frame_writer_free(recording->writer);
    jt_packer_free(recording->packer);
    g_clear_pointer(&recording->last, g_ptr_array_unref);
    g_free(recording->path);
    g_free(recording);
}

bool jt_recording_save(JtRecording *recording, const char *path, GError **error)
{
    if (!recording->number)
        return jt_fail(error, JT_ERROR_FAILED, "there is no sample to save yet");
    if (!check_new(path, error))
        return false;
    sqlite3_int64 size = 0;
    unsigned char *bytes = sqlite3_serialize(recording->database.handle, "main", &size, 0);
    if (!bytes)
        return jt_fail(error, JT_ERROR_FAILED, "cannot write %s: out of memory", path);
    bool saved = jt_new_file_write(path, bytes, size, 0600, error);
    sqlite3_free(bytes);
    return saved;
}

static gint64 bytes_in_use(JtDatabase *database)
{
    return jt_database_run(database,
                           "SELECT (page_count - freelist_count) * page_size FROM pragma_page_count, "
                           "pragma_freelist_count, pragma_page_size",
                           "");
}

/* SQLite uses freed pages again, so the file stops growing. `kept` is the first sample that must stay. */
static void make_room(JtRecording *recording, gint64 size, gint64 kept)
{
    JtDatabase *database = &recording->database;
    gint64 needed = size + size / 16 + SLACK;
    while (bytes_in_use(database) + needed > recording->max_size) {
        gint64 second_chain =
            jt_database_run(database,
                            "SELECT number FROM samples WHERE chain > (SELECT chain FROM samples ORDER BY "
                            "number LIMIT 1) ORDER BY number LIMIT 1",
                            "");
        gint64 new_first = second_chain ? MIN(second_chain, kept) : kept;
        if (jt_database_run(database, "DELETE FROM samples WHERE number < ? RETURNING 1", "i", new_first) == 0)
            return;
        jt_marks_trim(database);
    }
}

static JtFullness fullness_of(const JtSnapshot *snapshot)
{
    if (snapshot->state == JT_TARGET_GONE)
        return JT_ONLY_ENDINGS;
    for (guint i = 0; i < snapshot->panes->len; i++)
        if (((const JtTable *)snapshot->panes->pdata[i])->failed)
            return JT_SOME_PANES;
    return JT_ALL_PANES;
}

static int insert(JtRecording *recording, const GPtrArray *snapshots, GBytes *packed, gint64 chain)
{
    JtDatabase *database = &recording->database;
    gint64 number = recording->number + 1;
    JtFullness fullness = JT_ONLY_ENDINGS;
    jt_database_run(database, "BEGIN IMMEDIATE", "");
    make_room(recording, (gint64)g_bytes_get_size(packed), chain);
    for (guint i = 0; i < snapshots->len; i++) {
        const JtSnapshot *snapshot = snapshots->pdata[i];
        JtFullness own = fullness_of(snapshot);
        fullness = MAX(fullness, own);
        if (own != JT_ONLY_ENDINGS)
            jt_database_run(database, "INSERT OR REPLACE INTO targets VALUES (?, ?, ?, ?)", "titi",
                            snapshot->identity.id, (gint64)snapshot->identity.pid, snapshot->identity.name, number);
        jt_marks_add(database, recording->plugins, snapshot, jt_snapshots_find(recording->last, snapshot->identity.id),
                     recording->time);
    }
    jt_database_run(database, "INSERT INTO samples VALUES (?, ?, ?, ?, ?)", "iiiib", number, recording->time, chain,
                    (gint64)fullness, packed);
    return jt_database_end(database);
}

static bool move_to_disk(JtRecording *recording, GError **error)
{
    if (!jt_recording_save(recording, recording->path, error))
        return false;
    jt_database_close(&recording->database);
    jt_database_open(&recording->database, recording->path);
    jt_database_script(&recording->database,
                       "PRAGMA synchronous = NORMAL; PRAGMA cache_size = -256; PRAGMA secure_delete = OFF");
    recording->on_disk = true;
    return true;
}

static bool fail_to_insert(const JtRecording *recording, int failure, GError **error)
{
    const char *path = recording->path ? recording->path : "the history";
    int moved = 0;
    sqlite3_file_control(recording->database.handle, "main", SQLITE_FCNTL_HAS_MOVED, &moved);
    if (moved)
        return jt_fail(error, JT_ERROR_FAILED,
                       "%s was removed or renamed while it was being written. If it was renamed, it holds the samples "
                       "so far",
                       path);
    if (failure == SQLITE_BUSY)
        return jt_fail(error, JT_ERROR_TIMEOUT, "another program held %s locked", path);
    const char *cause = sqlite3_errstr(failure);
    if (failure == SQLITE_FULL)
        cause = "the disk is full";
    else if (recording->database.system_error)
        cause = g_strerror(recording->database.system_error);
    return jt_fail(error, JT_ERROR_FAILED, "cannot write %s: %s. The samples so far are in it", path, cause);
}

static bool needs_new_chain(const JtRecording *recording)
{
    if (!recording->last || recording->chain_broken)
        return true;
    if (recording->number - recording->chain + 1 >= LONGEST_CHAIN)
        return true;
    if (recording->chain_rest > MAX(CHAIN_TO_ITS_START * recording->chain_start, CHAIN_OF_ANY_START))
        return true;
    return (gint64)recording->chain_stored > recording->max_size / CHAINS_IN_A_FILE;
}

bool jt_recording_add(JtRecording *recording, const GPtrArray *snapshots, gint64 time, GError **error)
{
    recording->time = MAX(time, recording->time + 1);
    bool alone = needs_new_chain(recording);
    g_autoptr(GString) frame = alone ? NULL : jt_frame_writer_encode(recording->writer, snapshots, JT_CHAIN_CONTINUES);
    if (!frame) {
        alone = true;
        frame = jt_frame_writer_encode(recording->writer, snapshots, JT_CHAIN_STARTS);
    }
    JtChainPlace place = alone ? JT_CHAIN_STARTS : JT_CHAIN_CONTINUES;
    g_autoptr(GBytes) packed = frame ? jt_packer_pack(recording->packer, frame, place) : NULL;
    recording->chain_broken = true;
    if (!packed)
        return jt_fail(error, JT_ERROR_FAILED, "a sample is over the limit of 256M; record fewer targets in one file");
    size_t size = g_bytes_get_size(packed);
    if ((gint64)size > recording->max_size / 3)
        return jt_fail(error, JT_ERROR_FAILED, "one sample takes %s, so --max-size must be three times that",
                       jt_format(JT_BYTES, (double)size).text);
    int failure = insert(recording, snapshots, packed, alone ? recording->number + 1 : recording->chain);
    if (failure)
        return fail_to_insert(recording, failure, error);
    recording->chain_broken = false;
    recording->number++;
    if (alone) {
        recording->chain = recording->number;
        recording->chain_start = frame->len;
        recording->chain_rest = 0;
        recording->chain_stored = 0;
    } else {
        recording->chain_rest += frame->len;
        recording->chain_stored += size;
    }
    g_clear_pointer(&recording->last, g_ptr_array_unref);
    recording->last = jt_snapshots_copy(snapshots);
    if (recording->path && !recording->on_disk)
        return move_to_disk(recording, error);
    return true;
}
