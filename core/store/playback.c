#include "core/store/playback.h"

#include "core/model/error.h"
#include "core/model/history.h"
#include "core/os/lock.h"
#include "core/store/chain.h"
#include "core/store/database.h"
#include "core/store/frame.h"
#include "core/store/frame_trim.h"
#include "core/store/marks.h"

#include <string.h>
#include <sys/stat.h>

#define MAGIC "SQLite format 3"
#define DAMAGED "it is damaged or cut off; `sqlite3 FILE .recover` may save its samples"
#define MOST_TARGETS_IN_ALL "256"
#define LATEST_TIME ((gint64)253402300799 * G_USEC_PER_SEC)

struct JtPlayback {
    JtDatabase database;
    char *path;
    GBytes *copy; /* mapped, or NULL */
    JtFrameReader *reader;
    gint64 damaged; /* the sample that could not be read, or 0 */
};

static GMutex copies_mutex;
static GSList *open_copies; /* of JtPlayback */

/* One pass over a stretch of samples. */
typedef struct {
    gint64 number; /* the last of them */
    gint64 chain;  /* its chain, from which on `schemas` are followed */
    const GPtrArray *schemas, *trends;
    GHashTable *histories; /* by id */
} Pass;

/* One pass over all samples. */
typedef struct {
    gint64 done, last; /* samples, by number */
    const JtSchema *schema;
    void (*each)(const GPtrArray *snapshots, void *data);
    void *data;
} Scan;

bool jt_is_database(const char *start, size_t length)
{
    return length >= sizeof MAGIC && memcmp(start, MAGIC, sizeof MAGIC) == 0;
}

static bool end_reading(JtPlayback *playback, GError **error)
{
    int failure = jt_database_end(&playback->database);
    gint64 damaged = playback->damaged;
    playback->damaged = 0;
    if (failure == SQLITE_READONLY || failure == SQLITE_CANTOPEN)
        return jt_fail(error, JT_ERROR_PERMISSION,
                       "cannot read %s: its writer was killed, and undoing its last commit takes leave to write; copy "
                       "it and its -journal elsewhere",
                       playback->path);
    if (failure)
        return jt_fail(error, JT_ERROR_MALFORMED, "cannot read %s: %s", playback->path,
                       failure == SQLITE_BUSY ? "its writer holds it" : DAMAGED);
    return !damaged || jt_fail(error, JT_ERROR_MALFORMED,
                               "sample %" G_GINT64_FORMAT " of %s is damaged or missing; --at reads any before it",
                               damaged, playback->path);
}

/* SQLite notices a missing page, but takes the missing end of one for zeros. */
static bool is_cut_off(JtPlayback *playback)
{
    gint64 pages = jt_database_run(&playback->database, "PRAGMA page_count", "");
    gint64 page_size = jt_database_run(&playback->database, "PRAGMA page_size", "");
    if (playback->copy)
        return (gint64)g_bytes_get_size(playback->copy) < pages * page_size;
    struct stat about;
    return stat(playback->path, &about) == 0 && about.st_size < pages * page_size;
}

/* Takes over `copy`, which may be NULL. */
static JtPlayback *open_playback(const char *path, GBytes *copy, GError **error)
{
    g_autoptr(JtPlayback) playback = g_new(JtPlayback, 1);
    *playback = (JtPlayback){.path = g_strdup(path), .copy = copy};
    g_autofree char *absolute = g_canonicalize_filename(path, NULL); /* never taken for a URI */
    JtDatabase *database = &playback->database;
    if (copy)
        jt_database_open_bytes(database, copy);
    else
        jt_database_open(database, absolute);
    jt_database_script(database, "PRAGMA query_only = ON; BEGIN");
    gint64 application = jt_database_run(database, "PRAGMA application_id", "");
    gint64 version = jt_database_run(database, "PRAGMA user_version", "");
    if (!database->failure && application != JT_RECORDING_APPLICATION_ID)
        return jt_fail_null(error, JT_ERROR_MALFORMED, "%s is an SQLite database, but no recording of jittop's", path);
    if (version > JT_RECORDING_VERSION)
        return jt_fail_null(error, JT_ERROR_UNSUPPORTED,
                            "%s is a recording of version %" G_GINT64_FORMAT
                            ", and this jittop reads versions up to %d; upgrade jittop",
                            path, version, JT_RECORDING_VERSION);
    if (is_cut_off(playback))
        return jt_fail_null(error, JT_ERROR_MALFORMED, "cannot read %s: " DAMAGED, path);
    playback->reader = jt_frame_reader_new(version);
    sqlite3_stmt *columns =
        jt_database_query(database, "SELECT pane, id, unit IN ('text', 'method') FROM columns ORDER BY position", "");
    while (jt_database_next(database, columns))
        jt_frame_reader_declare(playback->reader, jt_database_text(columns, 0), jt_database_text(columns, 1),
                                sqlite3_column_int(columns, 2));
    return end_reading(playback, error) ? g_steal_pointer(&playback) : NULL;
}

static GBytes *find_copy(const char *path)
{
    JT_LOCK(&copies_mutex);
    for (const GSList *link = open_copies; link; link = link->next) {
        const JtPlayback *other = link->data;
        if (g_str_equal(other->path, path))
            return g_bytes_ref(other->copy);
    }
    return NULL;
}

JtPlayback *jt_playback_open(const char *path, GError **error)
{
    GBytes *copy = find_copy(path);
    if (!copy && !g_file_test(path, G_FILE_TEST_IS_REGULAR))
        return jt_fail_null(error, JT_ERROR_NOT_FOUND, "cannot read %s: it is no file", path);
    return open_playback(path, copy, error);
}

JtPlayback *jt_playback_open_copy(int fd, const char *path, GError **error)
{
    g_autoptr(GError) cause = NULL;
    g_autoptr(GMappedFile) mapped = g_mapped_file_new_from_fd(fd, FALSE, &cause);
    if (!mapped)
        return jt_fail_null(error, JT_ERROR_FAILED, "%s", cause->message);
    JtPlayback *playback = open_playback(path, g_mapped_file_get_bytes(mapped), error);
    JT_LOCK(&copies_mutex);
    if (playback)
        open_copies = g_slist_prepend(open_copies, playback);
    return playback;
}

static void forget_copy(const JtPlayback *playback)
{
    JT_LOCK(&copies_mutex);
    open_copies = g_slist_remove(open_copies, playback);
}

void jt_playback_free(JtPlayback *playback)
{
    forget_copy(playback);
    jt_database_close(&playback->database);
    g_clear_pointer(&playback->copy, g_bytes_unref);
    g_clear_pointer(&playback->reader, jt_frame_reader_free);
    g_free(playback->path);
    g_free(playback);
}

gint64 jt_playback_edition(JtPlayback *playback)
{
    jt_database_run(&playback->database, "BEGIN", "");
    gint64 edition = jt_database_run(&playback->database, "PRAGMA data_version", "");
    return jt_database_end(&playback->database) ? -1 : edition;
}

static void add_to_histories(const JtPlayback *playback, const Pass *pass)
{
    g_autoptr(GPtrArray) snapshots = jt_frame_reader_snapshots(playback->reader, 0, pass->trends);
    for (guint i = 0; snapshots && i < snapshots->len; i++) {
        const JtSnapshot *snapshot = snapshots->pdata[i];
        JtHistory *history = g_hash_table_lookup(pass->histories, snapshot->identity.id);
        if (!history) {
            history = jt_history_new();
            g_hash_table_insert(pass->histories, g_strdup(snapshot->identity.id), history);
        }
        jt_snapshot_add_to_history(snapshot, history);
    }
}

/* Brings the reader to the pass's sample, and returns the time of that. */
static gint64 follow(JtPlayback *playback, const Pass *pass)
{
    JtDatabase *database = &playback->database;
    gint64 first = pass->trends ? pass->number - JT_HISTORY_LENGTH + 1 : pass->number;
    gint64 expected =
        jt_database_run(database, "SELECT chain FROM samples WHERE number >= ? ORDER BY number LIMIT 1", "i", first);
    sqlite3_stmt *samples = jt_database_query(
        database, "SELECT number, chain, time, frame FROM samples WHERE number BETWEEN ? AND ? ORDER BY number", "ii",
        expected, pass->number);
    g_autoptr(GPtrArray) all = g_ptr_array_new();
    g_ptr_array_extend(all, (GPtrArray *)pass->schemas, NULL, NULL);
    if (pass->trends)
        g_ptr_array_extend(all, (GPtrArray *)pass->trends, NULL, NULL);
    g_autoptr(JtUnpacker) unpacker = jt_unpacker_new();
    for (; jt_database_next(database, samples) && sqlite3_column_int64(samples, 0) == expected; expected++) {
        JtChainPlace place = sqlite3_column_int64(samples, 1) == expected ? JT_CHAIN_STARTS : JT_CHAIN_CONTINUES;
        const void *packed = sqlite3_column_blob(samples, 3);
        g_autoptr(GBytes) frame = jt_unpacker_unpack(unpacker, packed, sqlite3_column_bytes(samples, 3), place);
        bool only_for_trends = pass->trends && expected < pass->chain;
        if (!frame || !jt_frame_reader_apply(playback->reader, frame, place, only_for_trends ? pass->trends : all))
            break;
        if (pass->trends && expected >= first)
            add_to_histories(playback, pass);
        if (expected == pass->number)
            return CLAMP(sqlite3_column_int64(samples, 2), 1, LATEST_TIME);
    }
    playback->damaged = MAX(expected, 1);
    return 0;
}

static JtTimeline *read_timeline(JtDatabase *database, gint64 number)
{
    JtTimeline *timeline = jt_timeline_new();
    gint64 first = jt_database_run(database, "SELECT min(number) FROM samples", "");
    gint64 last = jt_database_run(database, "SELECT max(number) FROM samples", "");
    gint64 start = jt_database_run(database, "SELECT time FROM samples WHERE number = ?", "i", first);
    gint64 end = jt_database_run(database, "SELECT time FROM samples WHERE number = ?", "i", last);
    timeline->start = CLAMP(start, 1, LATEST_TIME);
    timeline->end = CLAMP(end, timeline->start, LATEST_TIME);
    timeline->samples = (gint64)((guint64)last - first + 1);
    timeline->number = (gint64)((guint64)number - first + 1);
    jt_marks_read(database, timeline);
    return timeline;
}

JtTimeline *jt_playback_timeline(JtPlayback *playback)
{
    JtDatabase *database = &playback->database;
    jt_database_run(database, "BEGIN", "");
    gint64 last = jt_database_run(database, "SELECT max(number) FROM samples", "");
    g_autoptr(JtTimeline) timeline = read_timeline(database, last);
    return jt_database_end(database) ? NULL : g_steal_pointer(&timeline);
}

static GPtrArray *read_sample(JtPlayback *playback, gint64 number, const GPtrArray *schemas, const GPtrArray *trends)
{
    g_autoptr(GHashTable) histories =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)jt_history_free);
    number = MAX(number, 1);
    Pass pass = {
        .number = number,
        .chain = jt_database_run(&playback->database, "SELECT chain FROM samples WHERE number = ?", "i", number),
        .schemas = schemas,
        .trends = trends,
        .histories = histories,
    };
    gint64 time = follow(playback, &pass);
    GPtrArray *snapshots = time ? jt_frame_reader_snapshots(playback->reader, time, schemas) : NULL;
    if (!snapshots) {
        if (!playback->damaged)
            playback->damaged = number;
        return NULL;
    }
    g_autoptr(JtTimeline) timeline = read_timeline(&playback->database, number);
    for (guint i = 0; i < snapshots->len; i++) {
        JtSnapshot *snapshot = snapshots->pdata[i];
        g_autofree void *id = NULL;
        void *history = NULL;
        g_hash_table_steal_extended(histories, snapshot->identity.id, &id, &history);
        snapshot->history = history;
        snapshot->timeline = jt_timeline_ref(timeline);
        if (snapshot->state != JT_TARGET_GONE)
            snapshot->state = JT_TARGET_FILE;
        snapshot->closed = false;
        snapshot->unread = 0;
        jt_snapshot_fill_gaps(snapshot, schemas, "this pane was not recorded", JT_GAP_NO_DATA);
    }
    return snapshots;
}

/* A process that is dying fails its last calls, so a full sample just before is taken instead. */
static gint64 last_with_data(JtDatabase *database, gint64 latest)
{
    return jt_database_run(database,
                           "SELECT number FROM (SELECT number, fullness FROM samples WHERE number <= ? ORDER BY number "
                           "DESC LIMIT 4) ORDER BY fullness DESC, number DESC LIMIT 1",
                           "i", latest);
}

GPtrArray *jt_playback_read(JtPlayback *playback, JtPosition position, const GPtrArray *schemas,
                            const GPtrArray *trends, GError **error)
{
    JtDatabase *database = &playback->database;
    jt_database_run(database, "BEGIN", "");
    gint64 last = last_with_data(database, G_MAXINT64);
    gint64 anchor = last;
    if (position.time)
        anchor = jt_database_run(database, "SELECT number FROM samples WHERE time <= ? ORDER BY time DESC LIMIT 1", "i",
                                 position.time);
    gint64 number = jt_database_run(
        database, "SELECT max((SELECT min(number) FROM samples), min((SELECT max(number) FROM samples), ? + ?))", "ii",
        anchor, position.steps);
    g_autoptr(GPtrArray) snapshots = read_sample(playback, number, schemas, trends);
    for (guint i = 0; snapshots && number >= last && i < snapshots->len; i++)
        jt_marks_read_ending(database, snapshots->pdata[i]);
    return end_reading(playback, error) ? g_steal_pointer(&snapshots) : NULL;
}

GPtrArray *jt_playback_read_each(JtPlayback *playback, const GPtrArray *schemas, GError **error)
{
    JtDatabase *database = &playback->database;
    g_autoptr(GPtrArray) each = jt_snapshots_new();
    g_autoptr(GPtrArray) sample = NULL;
    gint64 number = 0;
    jt_database_run(database, "BEGIN", "");
    sqlite3_stmt *targets = jt_database_query(
        database,
        "SELECT * FROM (SELECT id, last FROM targets ORDER BY last DESC LIMIT " MOST_TARGETS_IN_ALL ") ORDER BY last",
        "");
    while (!playback->damaged && jt_database_next(database, targets)) {
        if (!sample || number != sqlite3_column_int64(targets, 1)) {
            g_clear_pointer(&sample, g_ptr_array_unref);
            number = sqlite3_column_int64(targets, 1);
            sample = read_sample(playback, number, schemas, NULL);
        }
        JtSnapshot *snapshot = (JtSnapshot *)jt_snapshots_find(sample, jt_database_text(targets, 0));
        if (!snapshot)
            continue;
        jt_marks_read_alerts(database, snapshot);
        jt_marks_read_ending(database, snapshot);
        g_ptr_array_add(each, jt_snapshot_ref(snapshot));
    }
    if (!end_reading(playback, error))
        return NULL;
    if (each->len == 0)
        return jt_playback_read(playback, (JtPosition){0}, schemas, NULL, error);
    return g_steal_pointer(&each);
}

/* NULL if the sample is damaged. */
static GPtrArray *scan_sample(JtPlayback *playback, const Scan *scan, GBytes *frame, JtChainPlace place, gint64 time)
{
    g_autoptr(GBytes) trimmed = jt_frame_trim(frame, scan->schema->id);
    g_autoptr(GPtrArray) schemas = g_ptr_array_new();
    g_ptr_array_add(schemas, (void *)scan->schema);
    if (!trimmed || !jt_frame_reader_apply(playback->reader, trimmed, place, schemas))
        return NULL;
    return jt_frame_reader_snapshots(playback->reader, time, schemas);
}

/* The next chain that is left, up to any damage in it. */
static void scan_chain(JtPlayback *playback, Scan *scan)
{
    JtDatabase *database = &playback->database;
    gint64 first = jt_database_run(
        database, "SELECT number FROM samples WHERE number > ? AND chain = number ORDER BY number LIMIT 1", "i",
        scan->done);
    if (first <= scan->done || first > scan->last) {
        scan->done = scan->last;
        return;
    }
    scan->done = first;
    sqlite3_stmt *samples = jt_database_query(
        database, "SELECT number, chain, time, frame FROM samples WHERE number BETWEEN ? AND ? ORDER BY number", "ii",
        first, scan->last);
    g_autoptr(JtUnpacker) unpacker = jt_unpacker_new();
    while (jt_database_next(database, samples) && sqlite3_column_int64(samples, 1) == first) {
        gint64 number = sqlite3_column_int64(samples, 0);
        JtChainPlace place = number == first ? JT_CHAIN_STARTS : JT_CHAIN_CONTINUES;
        bool is_next = number == first || number - 1 == scan->done;
        const void *packed = sqlite3_column_blob(samples, 3);
        g_autoptr(GBytes) frame = jt_unpacker_unpack(unpacker, packed, sqlite3_column_bytes(samples, 3), place);
        gint64 time = CLAMP(sqlite3_column_int64(samples, 2), 1, LATEST_TIME);
        g_autoptr(GPtrArray) snapshots = NULL;
        if (is_next && frame)
            snapshots = scan_sample(playback, scan, frame, place, time);
        if (!snapshots) {
            playback->damaged = is_next ? number : scan->done + 1;
            return;
        }
        scan->each(snapshots, scan->data);
        scan->done = number;
    }
}

/* Each chain has a transaction of its own, so that a recorder is never kept waiting for long. */
bool jt_playback_scan(JtPlayback *playback, const JtSchema *schema,
                      void (*each)(const GPtrArray *snapshots, void *data), void *data, GError **error)
{
    JtDatabase *database = &playback->database;
    Scan scan = {.schema = schema, .each = each, .data = data};
    jt_database_run(database, "BEGIN", "");
    scan.last = jt_database_run(database, "SELECT max(number) FROM samples", "");
    bool is_whole = end_reading(playback, error);
    while (scan.done < scan.last) {
        jt_database_run(database, "BEGIN", "");
        scan_chain(playback, &scan);
        if (!end_reading(playback, is_whole ? error : NULL))
            is_whole = false;
    }
    return is_whole;
}
