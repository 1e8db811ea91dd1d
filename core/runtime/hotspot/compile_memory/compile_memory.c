#include "core/runtime/hotspot/compile_memory/compile_memory.h"

#include "core/model/text.h"
#include "plugins/registry.h"

#include <string.h>

#define WHOLE_TABLE "Compiler.memory"
/* JDK 22 to 24 list every method, which takes megabytes and holds up finishing compiles. JDK 25 lacks this option. */
#define LARGE_ROWS "Compiler.memory -s=1m"
#define WHOLE_TABLE_SECONDS 60
#define SMALLEST_ESTIMATE (1 << 20)
#define LARGE_ESTIMATE (16 << 20)
#define FIRST_RELEASE 22
#define FIRST_LARGEST_ONLY 25

void jt_memory_feed_init(JtMemoryFeed *feed)
{
    *feed = (JtMemoryFeed){.ledger = jt_ledger_new()};
    jt_memory_reader_init(&feed->reader, jt_ledger_add, feed->ledger);
}

void jt_memory_feed_clear(JtMemoryFeed *feed)
{
    jt_memory_reader_clear(&feed->reader);
    jt_ledger_free(feed->ledger);
}

/* An hs_err file also says whose it is. */
static void identify_crash(JtIdentity *identity, const char *line)
{
    const char *pid = strstr(line, "Internal Error (") ? jt_after(line, ", pid=") : NULL;
    const char *version = jt_after(jt_after(line, "# JRE version: "), "(build ");
    if (!identity->pid && jt_leading_number(pid) < G_MAXINT)
        identity->pid = (int)jt_leading_number(pid);
    if (!identity->version && version)
        identity->version = g_strndup(version, strcspn(version, "+-)"));
}

bool jt_memory_feed_line(JtMemoryFeed *feed, JtSample *sample, const JtLine *whole)
{
    const char *line = whole->text;
    if (strchr(line, '#'))
        identify_crash(&sample->source->identity, line);
    bool understood = jt_memory_reader_line(&feed->reader, line);
    feed->cut =
        feed->has_lines && whole->unterminated && !understood && !strstr(line, "Total: ") && !strstr(line, "---");
    feed->has_lines |= understood;
    return understood;
}

/* A running JDK 23 or 24 has every method in its table already. */
void jt_memory_feed_event(JtMemoryFeed *feed, const JtSample *sample, const JtJitEvent *event)
{
    if (isnan(event->memory) || (sample->source->state == JT_TARGET_LIVE &&
                                 jt_java_release(sample->source->identity.version) < FIRST_LARGEST_ONLY))
        return;
    g_auto(JtMemoryRecord) record = jt_memory_record(JT_RECORD_EVENT);
    record.method = g_strdup(event->method);
    record.compiler = g_strdup(event->compiler);
    record.hit = jt_after(event->reason, "memory limit") != NULL;
    record.result = g_strdup(event->kind == JT_JIT_COMPILED ? "ok" : record.hit ? "oom" : "err");
    record.total = event->memory;
    record.id = event->id;
    record.time = event->time;
    feed->has_lines = feed->recorded = true;
    jt_ledger_add(&record, feed->ledger);
}

/* The cheapest reply that shows the large compiles. *filtered says that it leaves out the small ones. */
static char *query_table(JtSample *sample, double max_age, bool *filtered, GError **error)
{
    g_autoptr(GError) cause = NULL;
    char *reply = jt_sample_query(sample, LARGE_ROWS, max_age, &cause);
    *filtered = reply != NULL;
    if (jt_error_is(cause, JT_ERROR_UNSUPPORTED))
        return jt_sample_query(sample, WHOLE_TABLE, max_age, error);
    if (cause)
        g_propagate_error(error, g_steal_pointer(&cause));
    return reply;
}

bool jt_memstat_is_armed(JtSample *sample, bool *armed, GError **error)
{
    /* This also proves that the JVM answers at all, so that "unsupported" below can only mean the command. */
    g_autofree char *version = jt_sample_query(sample, "VM.version", INFINITY, error);
    if (!version)
        return false;
    g_autoptr(GError) cause = NULL;
    bool filtered = false;
    g_autofree char *reply = query_table(sample, INFINITY, &filtered, &cause);
    *armed = reply && !strstr(reply, "(unavailable)\n") && !strstr(reply, "statistics disabled") &&
             (strstr(reply, " #nodes ") || (strstr(reply, "Memory Statistic") && strstr(reply, "No entries")));
    return !cause || jt_error_is(cause, JT_ERROR_UNSUPPORTED) || jt_fail(error, cause->code, "%s", cause->message);
}

static bool read_command(JtMemoryFeed *feed, JtSample *sample, const char *command, GError **error)
{
    g_autofree char *reply = jt_sample_run(sample, command, error);
    if (reply)
        jt_memory_reader_text(&feed->reader, reply);
    return reply != NULL;
}

/* `urgent` says that a large compile has been running, whose exact figure is awaited. */
static bool poll_table(JtMemoryFeed *feed, JtSample *sample, bool urgent, GError **error)
{
    if (jt_pacer_skips(&feed->pacer, sample) && !urgent && !sample->demand.detail)
        return true;
    bool filtered = false;
    gint64 start = g_get_monotonic_time();
    g_autofree char *reply = query_table(sample, sample->jit_idle, &filtered, error);
    if (!reply)
        return false;
    jt_pacer_charge(&feed->pacer, sample, start);
    jt_memory_reader_text(&feed->reader, reply);
    if (!filtered) {
        if (!sample->demand.detail || feed->phases_at == feed->ledger->changes)
            return true;
        bool read = read_command(feed, sample, WHOLE_TABLE " verbose", error);
        feed->phases_at = feed->ledger->changes;
        return read;
    }
    if (feed->has_whole_table && !sample->demand.whole &&
        sample->now.seconds - feed->whole_table_at <
            fmax(WHOLE_TABLE_SECONDS, feed->whole_table_cost / JT_PACED_SECONDS))
        return true;
    feed->has_whole_table = true;
    feed->whole_table_at = sample->now.seconds;
    start = g_get_monotonic_time();
    bool read = read_command(feed, sample, WHOLE_TABLE, error);
    feed->whole_table_cost = read ? (double)(g_get_monotonic_time() - start) / G_USEC_PER_SEC : 0;
    return read;
}

/* Returns the largest. */
static double add_estimates(JtLedger *ledger, const JtTable *compiles)
{
    double largest = 0;
    jt_ledger_end_estimates(ledger);
    for (guint i = 0; i < compiles->rows->len; i++) {
        const JtRow *row = jt_table_row(compiles, i);
        if (!(jt_row_number(row, "growth") >= SMALLEST_ESTIMATE))
            continue;
        g_auto(JtMemoryRecord) record = jt_memory_record(JT_RECORD_ESTIMATE);
        record.method = g_strdup(jt_row_text(row, "method"));
        record.compiler = g_strdup(jt_row_text(row, "compiler"));
        record.total = jt_row_number(row, "growth");
        record.id = jt_leading_number(row->key);
        jt_ledger_add(&record, ledger);
        largest = fmax(largest, record.total);
    }
    return largest;
}

static bool poll_file(JtMemoryFeed *feed, GError **error)
{
    jt_memory_reader_flush(&feed->reader);
    if (feed->reader.seen_disabled && g_hash_table_size(feed->ledger->entries) == 0)
        return jt_fail(error, JT_ERROR_UNSUPPORTED,
                       "that JVM kept no compiler memory statistics; launch it with " JT_ARMING_FLAG);
    return feed->has_lines ||
           jt_fail(error, JT_ERROR_UNSUPPORTED,
                   "the file says nothing of compiler memory; save `jcmd PID Compiler.memory`, or launch the JVM "
                   "with " JT_ARMING_FLAG ",print (JDK 22 or later)");
}

bool jt_memory_feed_poll(JtMemoryFeed *feed, JtSample *sample, GError **error)
{
    if (sample->source->state == JT_TARGET_FILE)
        return poll_file(feed, error);
    const JtTable *compiles = jt_sample_pane(sample, &jt_compiles_plugin);
    if (compiles->state != JT_PANE_OK)
        return jt_fail(error, compiles->failed ? JT_ERROR_FAILED : JT_ERROR_UNSUPPORTED, "%s", compiles->reason);
    bool urgent = feed->had_large;
    feed->had_large = add_estimates(feed->ledger, compiles) >= LARGE_ESTIMATE;
    bool can_be_armed = jt_java_release(sample->source->identity.version) != 8;
    if (can_be_armed && !jt_memstat_is_armed(sample, &feed->armed, error))
        return false;
    if (!feed->armed && sample->source->jvm && !jt_process_counts_faults(sample->source->process))
        return jt_fail(error, JT_ERROR_UNSUPPORTED,
                       "this kernel, like gVisor, counts no page faults, which estimates come from; launch JDK 22 or "
                       "later with " JT_ARMING_FLAG);
    if (!can_be_armed)
        return true;
    if (!feed->armed && !sample->source->jvm)
        return jt_fail(error, JT_ERROR_UNSUPPORTED,
                       "Jolokia cannot see the page faults that estimates come from; run `jittop serve` on that host, "
                       "or launch JDK 22 or later with " JT_ARMING_FLAG);
    if (feed->armed && feed->reader.largest_only)
        jt_sample_hear(sample, JT_HEAR_FILES, NULL);
    if (feed->recorded && !sample->heard->recording)
        jt_ledger_end_events(feed->ledger);
    feed->recorded &= sample->heard->recording;
    return !feed->armed || poll_table(feed, sample, urgent, error);
}

void jt_memory_feed_explain(const JtMemoryFeed *feed, const JtSample *sample, JtTable *table)
{
    int release = jt_java_release(sample->source->identity.version);
    bool live = sample->source->state != JT_TARGET_FILE;
    const char *partial = NULL;
    if (feed->cut)
        partial = "the file is cut off in mid-line, so rows may be missing";
    else if (live && !feed->armed)
        partial = release && release < FIRST_RELEASE
                      ? "estimated from page faults, for compiles seen running; exact figures need JDK 22"
                      : "estimated from page faults; for exact figures launch with " JT_ARMING_FLAG;
    else if (feed->recorded)
        partial = live ? "the JVM's 64 largest compiles, and those in its flight recording"
                       : "the compiles over the recording's threshold";
    else if (feed->reader.largest_only && (live || feed->reader.headings))
        partial = "the JVM keeps only its 64 largest compiles, so LAST and COUNT cover those";
    else if (feed->reader.one_row_a_method)
        partial = "JDK 22 keeps a method's last compile only, and counts C1 and C2 together";
    if (feed->ledger->dropped)
        table->partial = g_strdup_printf("the smallest methods were dropped to stay under %d rows%s%s",
                                         JT_LEDGER_MAX_ENTRIES, partial ? "; " : "", partial ? partial : "");
    else
        table->partial = g_strdup(partial);
    if (table->rows->len == 0)
        table->reason =
            g_strdup(!live ? "the file lists no compile" : "no compile has grown by 1M since jittop began to watch");
}
