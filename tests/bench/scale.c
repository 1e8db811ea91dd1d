/* Work that no real runtime gives in a benchmark's time: 100,000 rows, and a day on a test clock. It prints JSON. */
#include "core/model/query.h"
#include "core/runtime/hotspot/commands/distant_jvm.h"
#include "core/store/playback.h"
#include "core/store/recording.h"
#include "core/target/resolve.h"
#include "plugins/registry.h"
#include "tui/console/console.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define DAY 86400
#define ROUNDS 3
#define METHOD "com.acme.shop.module%u.Service%uImpl::handleRequest%u"
#define SIGNATURE "(Ljava/lang/String;Ljava/util/List;)V"

static double milliseconds_since(gint64 start)
{
    return (double)(g_get_monotonic_time() - start) / 1000;
}

static JtRow *method_row(const JtSchema *schema, guint number, GRand *random)
{
    g_autofree char *name = g_strdup_printf(METHOD SIGNATURE, number % 97, number * 2654435761U % 9973, number);
    JtRow *row = jt_row_new(schema, name);
    for (int column = 0; column < 3; column++)
        jt_row_set(row, column, g_rand_int_range(random, 0, 1 << (20 - 7 * column)));
    jt_row_set_text(row, schema->name, name);
    return row;
}

static JtSnapshot *new_snapshot(gint64 second)
{
    return jt_snapshot_new(&(JtIdentity){(char *)"1", .name = (char *)"bench", .runtime = (char *)"hotspot"},
                           JT_TARGET_FILE, (second + 1) * G_USEC_PER_SEC);
}

typedef struct {
    JtTarget target;
    GPtrArray *snapshots;
} Still;

static GPtrArray *sample_still(JtTarget *target, G_GNUC_UNUSED const JtDemand *demand, G_GNUC_UNUSED JtMoment now)
{
    return jt_snapshots_copy(((Still *)target)->snapshots);
}

static void free_still(JtTarget *target)
{
    g_ptr_array_unref(((Still *)target)->snapshots);
}

/* The peers do a key's work on the same rows in the plainest way, and draw nothing. They return the rows to show. */
typedef GPtrArray *(*Peer)(const JtView *view);

static int compare_plainly(const void *left, const void *right, void *data)
{
    const JtView *view = data;
    const JtRow *a = *(const JtRow *const *)left;
    const JtRow *b = *(const JtRow *const *)right;
    JtValue x = a->cells[view->sort];
    JtValue y = b->cells[view->sort];
    int order = 0; /* a column of these rows is all known or all unknown */
    if (!jt_unit_is_text(view->schema->columns[view->sort].unit))
        order = (x.number < y.number) - (x.number > y.number);
    else if (x.text)
        order = strcasecmp(x.text, y.text);
    if (order == 0)
        return strcmp(a->key, b->key);
    return view->reverse ? -order : order;
}

static GPtrArray *sort_plainly(const JtView *view)
{
    GPtrArray *rows = jt_rows_filter(view->table, NULL);
    qsort_r(rows->pdata, rows->len, sizeof *rows->pdata, compare_plainly, (void *)view);
    return rows;
}

static bool has_words(const char *name, char **words)
{
    for (; *words; words++) {
        bool negated = **words == '!';
        const char *word = *words + negated;
        if (*word && (strcasestr(name, word) != NULL) == negated)
            return false;
    }
    return true;
}

static GPtrArray *filter_plainly(const JtView *view)
{
    g_auto(GStrv) words = g_strsplit(view->filter_text ? view->filter_text : "", " ", -1);
    GPtrArray *rows = g_ptr_array_new();
    for (guint i = 0; i < view->sorted->len; i++)
        if (has_words(jt_row_name(view->sorted->pdata[i]), words))
            g_ptr_array_add(rows, view->sorted->pdata[i]);
    return rows;
}

static double time_key(JtConsole *console, int key)
{
    g_autoptr(JtCanvas) canvas = jt_canvas_new(200, 50, JT_UNICODE);
    gint64 start = g_get_monotonic_time();
    jt_console_key(console, key);
    jt_console_update(console);
    jt_console_draw(console, canvas, 0);
    return milliseconds_since(start);
}

static double time_peer(Peer peer, const JtView *view)
{
    gint64 start = g_get_monotonic_time();
    g_autoptr(GPtrArray) rows = peer(view);
    double taken = milliseconds_since(start);
    bool same_count = rows->len > 0 && rows->len == view->rows->len;
    if (!same_count || memcmp(rows->pdata, view->rows->pdata, rows->len * sizeof *rows->pdata) != 0)
        g_error("the console and its peer show different rows");
    return taken;
}

/* Every key of every round, from the key to a drawn canvas, and what the peer then takes. `peer` may be NULL. */
static json_t *time_keys(JtConsole *console, const char *keys, Peer peer)
{
    json_t *own = json_array();
    json_t *peers = json_array();
    for (int round = 0; round < ROUNDS; round++) {
        for (const char *key = keys; *key; key++) {
            json_array_append_new(own, json_real(time_key(console, *key)));
            if (peer)
                json_array_append_new(peers, json_real(time_peer(peer, jt_focus_view(jt_console_focus(console)))));
        }
    }
    return json_pack("{so so}", "own", own, "peer", peers);
}

static void many_rows(const JtSettings *settings)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    JtSnapshot *snapshot = new_snapshot(0);
    JtTable *table = jt_table_new(jt_memstat_plugin.schema);
    for (guint i = 0; i < 100000; i++) {
        g_autoptr(JtRow) row = method_row(table->schema, i, random);
        jt_table_share(table, row);
    }
    g_ptr_array_add(snapshot->panes, table);
    Still still = {{&(JtTargetOps){sample_still, NULL, free_still}, settings, &snapshot->identity}, jt_snapshots_new()};
    g_ptr_array_add(still.snapshots, snapshot);
    g_autoptr(GPtrArray) targets = g_ptr_array_new();
    g_ptr_array_add(targets, &still);
    g_autoptr(JtKeys) keys = jt_keys_new(jt_plugins);
    JtConsoleStart start = {.targets = targets, .pane = jt_plugins_index(jt_plugins, &jt_memstat_plugin)};
    JtConsole *console = jt_console_new(settings, keys, &start);
    while (!jt_focus_view(jt_console_focus(console))->rows->len)
        jt_console_update(console);
    g_autoptr(json_t) times = json_object();
    json_object_set_new(times, "cursor", time_keys(console, "jjk Gg", NULL));
    json_object_set_new(times, "sort", time_keys(console, "<I>>I>>>I<<<<", sort_plainly));
    json_object_set_new(times, "filter", time_keys(console, "/service12 !xyz\033", filter_plainly));
    json_dumpf(times, stdout, 0);
    jt_console_free(console);
}

static guint names_used;

/* A JDK 24 in which every compile is of a new method. */
static char *answer(G_GNUC_UNUSED JtDistantJvm *jvm, const char *command, G_GNUC_UNUSED const JtDeadline *deadline,
                    GError **error)
{
    bool memory = g_str_has_prefix(command, "Compiler.memory");
    bool ring = g_str_equal(command, "VM.events log=jit");
    bool list = g_str_equal(command, "Compiler.codelist");
    if (g_str_equal(command, "Compiler.queue") || g_str_equal(command, "VM.version") ||
        g_str_equal(command, "VM.events log=deopt"))
        return g_strdup("Current compiles:\n");
    if (!memory && !ring && !list)
        return jt_fail_null(error, JT_ERROR_UNSUPPORTED, "no such command");
    GString *reply = g_string_new(
        memory ? "Compilation memory statistics\ntotal NA RA result #nodes limit time type #rc thread method\n"
        : ring ? "Compilation events (20 events):\n"
               : "");
    for (int i = 0; i < 50; i++) {
        guint n = names_used++;
        if (memory)
            g_string_append_printf(reply, "%u 100 200 ok 10 - 1.0 c2 1 0x1 " METHOD "(" SIGNATURE ")\n",
                                   1000 + n % 99991, n % 97, n, n);
        else if (list)
            g_string_append_printf(reply, "%u 4 0 " METHOD SIGNATURE " [0x10, 0x20 - 0x300]\n", n, n % 97, n, n);
        else
            g_string_append_printf(reply, "Event: 1.0 Thread 0x1 %u       4       " METHOD " (20 bytes)\n", n,
                                   n / 2 % 97, n / 2, n / 2);
    }
    return g_string_free(reply, FALSE);
}

static void free_source(JtSource *source)
{
    g_free(source);
}

static double resident_bytes(void)
{
    JtStat stat = {0};
    jt_stat_read(-1, "/proc/self/stat", &stat);
    return stat.rss;
}

/* Every pane of that JVM and of a Truffle log on a pipe, with the console's history. A sample stands for 10 s. */
static void endless_names(JtSettings *settings)
{
    static const JtSourceOps ops = {.runtime = JT_HOTSPOT, .free = free_source};
    int ends[2];
    if (pipe(ends) < 0 || dup2(ends[0], STDIN_FILENO) < 0)
        return;
    g_autoptr(GPtrArray) targets = jt_targets_resolve((char *[]){(char *)"-", NULL}, settings, NULL);
    JtDistantJvm *jvm = g_new(JtDistantJvm, 1);
    *jvm = (JtDistantJvm){
        .source = {&ops, {g_strdup("1"), .name = g_strdup("jvm"), .version = g_strdup("24")}},
        .command = answer,
    };
    g_ptr_array_add(targets, jt_target_of_source(&jvm->source, settings));
    g_autoptr(JtRecording) recording = jt_recording_new(NULL, 8 << 20, jt_plugins, NULL);
    g_autoptr(JtHistory) history = jt_history_new();
    g_autoptr(GError) error = NULL;
    printf("{\"rss\": [");
    for (int second = 10; second <= DAY; second += 10) {
        for (int i = 0; i < 20; i++, names_used++)
            dprintf(ends[1], "[engine] split %u-1-1 <function generated_%u> |AST 4|SourceSection made%u.rb~1:0\n",
                    names_used, names_used, names_used);
        g_autoptr(GPtrArray) snapshots = jt_snapshots_new();
        for (guint i = 0; i < targets->len; i++)
            g_ptr_array_extend_and_steal(snapshots,
                                         jt_target_sample(targets->pdata[i], &(JtDemand){G_MAXUINT32, .open = true},
                                                          (JtMoment){second, (gint64)second * G_USEC_PER_SEC}));
        jt_snapshot_add_to_history(snapshots->pdata[1], history);
        if (!jt_recording_add(recording, snapshots, (gint64)second * G_USEC_PER_SEC, &error))
            g_error("%s", error->message);
        if (second % 3600 == 0)
            printf("%.0f%s", resident_bytes(), second < DAY ? ", " : "");
    }
    printf("], \"names\": %u}\n", names_used);
}

static JtTable *with_changes(const JtSchema *schema, const JtTable *before, GRand *random)
{
    JtTable *table = jt_table_new(schema);
    guint first_changed = g_rand_int_range(random, 0, 1000);
    for (guint i = 0; i < 20000; i++) {
        if (before && i % 1000 != first_changed)
            jt_table_share(table, jt_table_row(before, i));
        else
            g_ptr_array_add(table->rows, method_row(schema, i, random));
    }
    return table;
}

/* A day of samples a second, in each of which 20 of 20,000 methods change. The seeks are the console's, with history.
 */
static void day_of_samples(const char *path)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    g_autoptr(JtRecording) recording = jt_recording_new(NULL, 1e9, jt_plugins, NULL);
    g_autoptr(GPtrArray) snapshots = jt_snapshots_new();
    for (int second = 0; second < DAY; second++) {
        JtSnapshot *snapshot = new_snapshot(second);
        g_ptr_array_add(snapshot->panes, jt_table_new(jt_targets_plugin.schema));
        jt_row_set(jt_table_add(snapshot->panes->pdata[0], "1"), jt_schema_find(jt_targets_plugin.schema, "rss"),
                   g_rand_int(random));
        g_ptr_array_add(snapshot->panes,
                        with_changes(jt_memstat_plugin.schema,
                                     jt_snapshot_pane(second ? snapshots->pdata[0] : NULL, jt_memstat_plugin.schema),
                                     random));
        g_ptr_array_set_size(snapshots, 0);
        g_ptr_array_add(snapshots, snapshot);
        jt_recording_add(recording, snapshots, snapshot->time, NULL);
    }
    jt_recording_save(recording, path, NULL);
    g_autoptr(JtPlayback) playback = jt_playback_open(path, NULL);
    g_autoptr(GPtrArray) schemas = jt_plugins_schemas(jt_plugins, G_MAXUINT32);
    g_autoptr(GPtrArray) trends = jt_plugins_schemas(jt_plugins, JT_PANE_BIT(0));
    double slowest = 0;
    for (int i = 0; i < 200; i++) {
        gint64 start = g_get_monotonic_time();
        g_ptr_array_unref(jt_playback_read(
            playback, (JtPosition){(gint64)g_rand_int_range(random, 1, DAY) * G_USEC_PER_SEC}, schemas, trends, NULL));
        slowest = fmax(slowest, milliseconds_since(start));
    }
    printf("{\"seek\": %f}\n", slowest);
}

int main(int argc, char **argv)
{
    g_autoptr(JtSettings) settings = jt_settings_new(jt_plugins);
    if (argc == 2 && g_str_equal(argv[1], "rows"))
        many_rows(settings);
    else if (argc == 3 && g_str_equal(argv[1], "recording"))
        day_of_samples(argv[2]);
    else if (argc == 2 && g_str_equal(argv[1], "names"))
        endless_names(settings);
    else
        return fputs("usage: bench_scale rows | recording FILE | names\n", stderr) > 0 ? 2 : 1;
    return 0;
}
