#include "core/target/replay.h"

#include "core/model/error.h"
#include "core/model/json_read.h"
#include "core/os/lock.h"
#include "core/runtime/layers.h"
#include "core/store/playback.h"

#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define LARGEST_JSON (256 << 20)
/* Its members in any order, but not a line of a log in JSON, which may have a "time" too. */
#define DOCUMENT_START "\\{\\s*(\"(schema|time)\"\\s*:[^,{}]*,\\s*){0,2}\"targets\"\\s*:\\s*\\["

/* It has either a playback, or only the snapshots of a JSON file. */
typedef struct {
    JtTarget target;
    JtIdentity identity;
    JtPlayback *playback;
    GPtrArray *snapshots; /* the latest */
    JtDemand demand;      /* that they were read for */
    gint64 edition;
    char *note; /* or NULL */
} Replay;

static GPtrArray *panes_with_trends(const JtPlugin *const *plugins)
{
    guint32 panes = 0;
    for (int i = 0; plugins[i]; i++)
        for (int column = 0; column < plugins[i]->schema->width; column++)
            if (plugins[i]->schema->columns[column].trend)
                panes |= JT_PANE_BIT(i);
    return jt_plugins_schemas(plugins, panes);
}

static void add_note(JtSnapshot *snapshot, const char *note)
{
    for (guint i = 0; i < snapshot->panes->len; i++) {
        g_autoptr(JtTable) plain = snapshot->panes->pdata[i];
        snapshot->panes->pdata[i] = jt_table_new_with_note(plain, note);
    }
}

static GPtrArray *conclude_late(const Replay *replay, GPtrArray *snapshots)
{
    for (guint i = 0; i < snapshots->len; i++) {
        jt_plugins_conclude_late(replay->target.settings->plugins, snapshots->pdata[i]);
        if (replay->note)
            add_note(snapshots->pdata[i], replay->note);
    }
    return snapshots;
}

static GPtrArray *read_recording(const Replay *replay, const JtDemand *demand, JtMoment now)
{
    const JtPlugin *const *plugins = replay->target.settings->plugins;
    g_autoptr(GPtrArray) schemas = jt_plugins_schemas(plugins, demand->panes);
    g_autoptr(GPtrArray) trends = demand->replay.history ? panes_with_trends(plugins) : NULL;
    g_autoptr(GError) error = NULL;
    GPtrArray *snapshots = NULL;
    if (demand->replay.every_target)
        snapshots = jt_playback_read_each(replay->playback, schemas, &error);
    else
        snapshots = jt_playback_read(replay->playback, demand->replay.position, schemas, trends, &error);
    if (snapshots)
        return conclude_late(replay, snapshots);
    const JtSnapshot *last = replay->snapshots ? replay->snapshots->pdata[0] : NULL;
    JtSnapshot *snapshot = jt_snapshot_new(&replay->identity, JT_TARGET_FILE, last ? last->time : now.time);
    if (last && last->timeline)
        snapshot->timeline = jt_timeline_ref(last->timeline);
    else
        snapshot->timeline = jt_playback_timeline(replay->playback);
    jt_snapshot_fill_gaps(snapshot, schemas, error->message, JT_GAP_FAILED);
    snapshots = jt_snapshots_new();
    g_ptr_array_add(snapshots, snapshot);
    return snapshots;
}

static GPtrArray *sample(JtTarget *target, const JtDemand *demand, JtMoment now)
{
    Replay *replay = (Replay *)target;
    if (!replay->playback)
        return jt_snapshots_copy(replay->snapshots);
    gint64 edition = jt_playback_edition(replay->playback);
    if (!replay->snapshots || edition != replay->edition || !jt_demand_covers(&replay->demand, demand)) {
        GPtrArray *snapshots = read_recording(replay, demand, now);
        g_clear_pointer(&replay->snapshots, g_ptr_array_unref);
        replay->snapshots = snapshots;
        replay->demand = *demand;
        replay->edition = edition;
    }
    return jt_snapshots_copy(replay->snapshots);
}

static bool act(G_GNUC_UNUSED JtTarget *target, G_GNUC_UNUSED const JtRequest *request,
                G_GNUC_UNUSED JtOutcome *outcome, GError **error)
{
    return jt_fail(error, JT_ERROR_UNSUPPORTED, "this is a recording, and only a running target can be changed");
}

static void free_replay(JtTarget *target)
{
    Replay *replay = (Replay *)target;
    g_clear_pointer(&replay->playback, jt_playback_free);
    g_clear_pointer(&replay->snapshots, g_ptr_array_unref);
    jt_identity_clear(&replay->identity);
    g_free(replay->note);
    g_free(replay);
}

static const GRegex *document_start(void)
{
    static GMutex mutex;
    static GRegex *start;
    JT_LOCK(&mutex);
    if (!start)
        start = g_regex_new(DOCUMENT_START, G_REGEX_RAW, 0, NULL);
    return start;
}

/* A file of several samples gives its last whole one. */
static GPtrArray *read_last_document(const char *text, size_t length, const GPtrArray *schemas, GError **error)
{
    g_autoptr(GArray) places = g_array_new(FALSE, FALSE, sizeof(int));
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match_full(document_start(), text, (gssize)length, 0, 0, &match, NULL); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        g_array_set_size(places, places->len + 1);
        g_match_info_fetch_pos(match, 0, &g_array_index(places, int, places->len - 1), NULL);
    }
    JtJsonCursor cursor = {.at = text, .end = text};
    for (guint i = places->len; i-- > 0 && i + 2 >= places->len;) {
        g_auto(JtJsonDocument) document = {0};
        cursor = (JtJsonCursor){.at = text + g_array_index(places, int, i), .end = text + length};
        if (jt_json_document_read(&document, &cursor, schemas))
            return jt_json_document_snapshots(&document, error);
    }
    g_autofree char *damage = jt_json_describe_damage(&cursor);
    return jt_fail_null(error, JT_ERROR_MALFORMED, "its JSON is damaged or cut off (%s)", damage);
}

static GPtrArray *read_snapshots(int fd, const GPtrArray *schemas, GError **error)
{
    struct stat about;
    size_t length = 0;
    g_autofree char *text = NULL;
    if (fstat(fd, &about) == 0 && about.st_size <= LARGEST_JSON)
        text = jt_read_fd(fd, about.st_size, &length);
    if (!text)
        return jt_fail_null(error, JT_ERROR_FAILED,
                            "it is unreadable or over the limit of 256M; `tail -n 1` keeps its last sample");
    return read_last_document(text, length, schemas, error);
}

static GPtrArray *read_json(const Replay *replay, int fd, GError **error)
{
    g_autoptr(GPtrArray) schemas = jt_plugins_schemas(replay->target.settings->plugins, G_MAXUINT32);
    g_autoptr(GPtrArray) snapshots = read_snapshots(fd, schemas, error);
    if (!snapshots)
        return NULL;
    if (snapshots->len == 0)
        return jt_fail_null(error, JT_ERROR_MALFORMED, "its JSON has no target");
    for (guint i = 0; i < snapshots->len; i++) {
        JtSnapshot *snapshot = snapshots->pdata[i];
        snapshot->state = JT_TARGET_FILE;
        snapshot->unread = 0;
        jt_snapshot_fill_gaps(snapshot, schemas, "this pane was not saved", JT_GAP_NO_DATA);
    }
    return conclude_late(replay, g_steal_pointer(&snapshots));
}

/* -1 for anything else, such as a pipe, whose first bytes must be left for its real reader. */
static int open_regular_file(const char *path)
{
    struct stat about;
    if (g_str_equal(path, "-") || stat(path, &about) < 0 || !S_ISREG(about.st_mode))
        return -1;
    return open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
}

bool jt_is_replay(const char *start, size_t length)
{
    return jt_is_database(start, length) ||
           g_regex_match_full(document_start(), start, (gssize)length, 0, 0, NULL, NULL);
}

static Replay *new_replay(const char *path, const JtSettings *settings)
{
    static const JtTargetOps ops = {.sample = sample, .act = act, .free = free_replay};
    Replay *replay = g_new0(Replay, 1);
    g_autofree char *absolute = g_canonicalize_filename(path, NULL);
    replay->identity = (JtIdentity){.id = jt_identity_digest(absolute), .name = g_path_get_basename(path)};
    replay->target = (JtTarget){.ops = &ops, .settings = settings, .identity = &replay->identity};
    return replay;
}

bool jt_replay_open(const char *path, const JtSettings *settings, JtTarget **target, GError **error)
{
    g_auto(JtFd) fd = open_regular_file(path);
    if (fd < 0)
        return true;
    char bytes[JT_TELLING_BYTES];
    ssize_t length = pread(fd, bytes, sizeof bytes, 0);
    if (length <= 0 || jt_has_layers(bytes, length) || !jt_is_replay(bytes, length))
        return true;
    Replay *replay = new_replay(path, settings);
    g_autoptr(JtTarget) opened = &replay->target;
    if (jt_is_database(bytes, length)) {
        jt_close(&fd); /* closing it later would drop SQLite's locks */
        replay->playback = jt_playback_open(path, error);
        if (!replay->playback)
            return false;
    } else {
        replay->snapshots = read_json(replay, fd, error);
        if (!replay->snapshots) {
            g_prefix_error(error, "cannot read %s: ", path);
            return false;
        }
    }
    *target = g_steal_pointer(&opened);
    return true;
}

JtTarget *jt_replay_open_copy(int fd, const char *path, const char *note, const JtSettings *settings, GError **error)
{
    char bytes[JT_TELLING_BYTES];
    ssize_t length = pread(fd, bytes, sizeof bytes, 0);
    Replay *replay = new_replay(path, settings);
    g_autoptr(JtTarget) opened = &replay->target;
    replay->note = g_strdup(note);
    if (jt_is_database(bytes, MAX(length, 0)))
        replay->playback = jt_playback_open_copy(fd, path, error);
    else
        replay->snapshots = read_json(replay, fd, error);
    if (replay->playback || replay->snapshots)
        return g_steal_pointer(&opened);
    if (note)
        g_prefix_error(error, "%s; ", note);
    return NULL;
}
