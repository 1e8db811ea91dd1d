#include "core/target/replay.h"

#include "core/model/error.h"
#include "core/model/json.h"
#include "core/model/json_decode.h"
#include "core/store/playback.h"

#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define TELLING_BYTES 1024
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

static GPtrArray *conclude_late(const JtPlugin *const *plugins, GPtrArray *snapshots)
{
    for (guint i = 0; i < snapshots->len; i++)
        jt_plugins_conclude_late(plugins, snapshots->pdata[i]);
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
        return conclude_late(plugins, snapshots);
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
    g_free(replay);
}

/* A file of several samples gives its last whole one. */
static json_t *last_document(const char *text, size_t length, const GRegex *start, GError **error)
{
    g_autoptr(GArray) places = g_array_new(FALSE, FALSE, sizeof(int));
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match_full(start, text, (gssize)length, 0, 0, &match, NULL); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        g_array_set_size(places, places->len + 1);
        g_match_info_fetch_pos(match, 0, &g_array_index(places, int, places->len - 1), NULL);
    }
    json_error_t problem = {0};
    for (guint i = places->len; i-- > 0 && i + 2 >= places->len;) {
        int place = g_array_index(places, int, i);
        json_t *document =
            json_loadb(text + place, length - place, JSON_DISABLE_EOF_CHECK | JSON_DECODE_INT_AS_REAL, &problem);
        if (document)
            return document;
    }
    return jt_fail_null(error, JT_ERROR_MALFORMED, "its JSON is damaged or cut off (%s)", problem.text);
}

static GPtrArray *read_json(int fd, const GRegex *start, const JtPlugin *const *plugins, GError **error)
{
    size_t length = 0;
    g_autofree char *text = jt_read_fd(fd, LARGEST_JSON + 1, &length);
    if (!text || length > LARGEST_JSON)
        return jt_fail_null(error, JT_ERROR_FAILED,
                            "it is unreadable or over the limit of 256M; `tail -n 1` keeps its last sample");
    g_autoptr(json_t) document = last_document(text, length, start, error);
    if (!document)
        return NULL;
    g_autoptr(GPtrArray) schemas = jt_plugins_schemas(plugins, G_MAXUINT32);
    g_autoptr(GPtrArray) snapshots = jt_json_decode(document, schemas, error);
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
    return conclude_late(plugins, g_steal_pointer(&snapshots));
}

/* -1 for anything else, such as a pipe, whose first bytes must be left for its real reader. */
static int open_regular_file(const char *path)
{
    struct stat about;
    if (g_str_equal(path, "-") || stat(path, &about) < 0 || !S_ISREG(about.st_mode))
        return -1;
    return open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
}

bool jt_replay_open(const char *path, const JtSettings *settings, JtTarget **target, GError **error)
{
    static const JtTargetOps ops = {.sample = sample, .act = act, .free = free_replay};
    g_auto(JtFd) fd = open_regular_file(path);
    if (fd < 0)
        return true;
    char bytes[TELLING_BYTES];
    ssize_t length = pread(fd, bytes, sizeof bytes, 0);
    if (length <= 0)
        return true;
    g_autoptr(GRegex) start = g_regex_new(DOCUMENT_START, G_REGEX_RAW, 0, NULL);
    bool recorded = jt_is_database(bytes, length);
    if (!recorded && !g_regex_match_full(start, bytes, length, 0, 0, NULL, NULL))
        return true;
    Replay *replay = g_new0(Replay, 1);
    g_autofree char *absolute = g_canonicalize_filename(path, NULL);
    replay->identity = (JtIdentity){.id = jt_identity_digest(absolute), .name = g_path_get_basename(path)};
    replay->target = (JtTarget){.ops = &ops, .settings = settings, .identity = &replay->identity};
    g_autoptr(JtTarget) opened = &replay->target;
    if (recorded) {
        jt_close(&fd); /* closing it later would drop SQLite's locks */
        replay->playback = jt_playback_open(path, error);
        if (!replay->playback)
            return false;
    } else {
        replay->snapshots = read_json(fd, start, settings->plugins, error);
        if (!replay->snapshots) {
            g_prefix_error(error, "cannot read %s: ", path);
            return false;
        }
    }
    *target = g_steal_pointer(&opened);
    return true;
}
