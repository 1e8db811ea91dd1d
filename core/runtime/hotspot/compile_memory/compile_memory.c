#include "core/runtime/hotspot/compile_memory/compile_memory.h"

#include "core/model/text.h"
#include "core/runtime/hotspot/compile_memory/table.h"

#include <string.h>

#define WHOLE_TABLE_SECONDS 60
#define LARGE_ESTIMATE (16 << 20)

void jt_memory_feed_init(JtMemoryFeed *feed, JtLink *link, JtRunningCompiles *running, JtOwnFiles *files)
{
    *feed = (JtMemoryFeed){.link = link, .running = running, .files = files, .ledger = jt_ledger_new()};
    jt_memory_reader_init(&feed->reader, jt_ledger_add, feed->ledger);
}

void jt_memory_feed_clear(JtMemoryFeed *feed)
{
    jt_memory_reader_clear(&feed->reader);
    jt_ledger_free(feed->ledger);
    g_free(feed->caveat);
    g_clear_error(&feed->unasked);
}

bool jt_memory_feed_line(JtMemoryFeed *feed, const JtLine *whole)
{
    const char *line = whole->text;
    bool understood = jt_memory_reader_line(&feed->reader, line);
    feed->cut =
        feed->has_lines && whole->unterminated && !understood && !strstr(line, "Total: ") && !strstr(line, "---");
    feed->has_lines |= understood;
    return understood;
}

/* A running JDK 23 or 24 has every method in its table already. */
void jt_memory_feed_event(JtMemoryFeed *feed, const JtJitEvent *event)
{
    const JtLink *link = feed->link;
    if (isnan(event->memory))
        return;
    if (jt_link_is_running(link) && jt_link_release(link) < JT_FIRST_LARGEST_ONLY_RELEASE)
        return;
    g_auto(JtMemoryRecord) record = jt_memory_record(JT_RECORD_EVENT);
    record.method = g_strdup(event->method);
    record.compiler = g_strdup(event->compiler);
    record.hit = jt_after(event->reason, "memory limit") != NULL;
    const char *failure = record.hit ? "oom" : "err";
    record.result = g_strdup(event->kind == JT_JIT_COMPILED ? "ok" : failure);
    record.total = event->memory;
    record.id = event->id;
    record.time = event->time;
    feed->has_lines = true;
    feed->recorded = true;
    jt_ledger_add(&record, feed->ledger);
}

static bool read_command(JtMemoryFeed *feed, const char *command, GError **error)
{
    g_autofree char *reply = jt_link_run(feed->link, command, error);
    if (reply)
        jt_memory_reader_text(&feed->reader, reply);
    return reply != NULL;
}

static bool read_phases(JtMemoryFeed *feed, GError **error)
{
    if (!feed->link->context->look.detail || feed->phases_at == feed->ledger->changes)
        return true;
    bool read = read_command(feed, JT_WHOLE_MEMORY_TABLE " verbose", error);
    feed->phases_at = feed->ledger->changes;
    return read;
}

static bool read_small_rows(JtMemoryFeed *feed, GError **error)
{
    const JtLook *look = &feed->link->context->look;
    double pause = fmax(WHOLE_TABLE_SECONDS, feed->whole_table_cost / JT_PACED_SECONDS);
    if (feed->has_whole_table && !look->one_shot && look->now.seconds - feed->whole_table_at < pause)
        return true;
    feed->has_whole_table = true;
    feed->whole_table_at = look->now.seconds;
    gint64 start = g_get_monotonic_time();
    bool read = read_command(feed, JT_WHOLE_MEMORY_TABLE, error);
    feed->whole_table_cost = read ? (double)(g_get_monotonic_time() - start) / G_USEC_PER_SEC : 0;
    return read;
}

static bool poll_table(JtMemoryFeed *feed, GError **error)
{
    JtLink *link = feed->link;
    if (jt_pacer_skips(&feed->pacer, link) && !feed->awaits_exact && !link->context->look.detail)
        return true;
    bool filtered = false;
    gint64 start = g_get_monotonic_time();
    g_autofree char *reply = jt_memory_table_query(link, link->jit_idle, &filtered, error);
    if (!reply)
        return false;
    jt_pacer_charge(&feed->pacer, link, start);
    jt_memory_reader_text(&feed->reader, reply);
    return filtered ? read_small_rows(feed, error) : read_phases(feed, error);
}

static void add_estimate(JtMemoryFeed *feed, JtCompile compile)
{
    if (!(compile.growth >= JT_NOTABLE_GROWTH))
        return;
    g_auto(JtMemoryRecord) record = jt_memory_record(JT_RECORD_ESTIMATE);
    record.method = g_strdup(compile.method);
    record.compiler = g_strdup(compile.compiler);
    record.total = compile.growth;
    record.id = compile.key;
    jt_ledger_add(&record, feed->ledger);
    feed->had_large |= compile.growth >= LARGE_ESTIMATE;
}

static void add_estimates(JtMemoryFeed *feed, const JtCompiles *compiles)
{
    GArray *ended = jt_running_compiles_sightings(feed->running)->grown;
    for (guint i = 0; i < ended->len; i++)
        add_estimate(feed, jt_queue_entry_describe(&g_array_index(ended, JtQueueEntry, i)));
    g_array_set_size(ended, 0);
    jt_ledger_end_estimates(feed->ledger);
    feed->awaits_exact = feed->had_large;
    feed->had_large = false;
    for (guint i = 0; i < compiles->list->len; i++)
        add_estimate(feed, g_array_index(compiles->list, JtCompile, i));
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

static bool check_can_estimate(const JtLink *link, GError **error)
{
    if (link->jvm && !jt_process_counts_faults(link->jvm->process))
        return jt_fail(error, JT_ERROR_UNSUPPORTED,
                       "this kernel, like gVisor, counts no page faults, which estimates come from; launch JDK 22 or "
                       "later with " JT_ARMING_FLAG);
    if (!link->jvm)
        return jt_fail(error, JT_ERROR_UNSUPPORTED,
                       "Jolokia cannot see the page faults that estimates come from; run `jittop serve` on that host, "
                       "or launch JDK 22 or later with " JT_ARMING_FLAG);
    return true;
}

/* Those that an armed JVM keeps. */
static bool read_own_figures(JtMemoryFeed *feed, GError **error)
{
    if (jt_link_release(feed->link) != 8 && !jt_is_armed(feed->link, &feed->armed, error))
        return false;
    if (feed->armed && feed->reader.largest_only)
        jt_own_files_read(feed->files);
    if (feed->recorded && !feed->files->is_recording) {
        jt_ledger_end_events(feed->ledger);
        feed->recorded = false;
    }
    return !feed->armed || poll_table(feed, error);
}

static bool poll_jvm(JtMemoryFeed *feed, GError **error)
{
    const JtCompiles *compiles = jt_running_compiles_read(feed->running, error);
    if (!compiles)
        return false;
    add_estimates(feed, compiles);
    g_clear_error(&feed->unasked);
    read_own_figures(feed, &feed->unasked);
    if (feed->unasked && !jt_link_reads_memory(feed->link))
        return jt_fail_again(error, feed->unasked);
    return feed->armed || check_can_estimate(feed->link, error);
}

static const char *describe_gaps(const JtMemoryFeed *feed)
{
    int release = jt_link_release(feed->link);
    bool live = jt_link_is_running(feed->link);
    if (feed->cut)
        return "the file is cut off in mid-line, so rows may be missing";
    if (live && !feed->armed && release && release < JT_FIRST_ARMED_RELEASE)
        return "estimated from page faults, for compiles seen running; exact figures need JDK 22 and a flag";
    if (feed->unasked)
        return "estimated from page faults; the JVM cannot be asked for exact figures";
    if (live && !feed->armed)
        return "estimated from page faults; for exact figures launch with " JT_ARMING_FLAG;
    if (feed->recorded && live)
        return "the JVM's 64 largest compiles, and those in its flight recording";
    if (feed->recorded)
        return "the compiles over the recording's threshold";
    if (feed->reader.largest_only && (live || feed->reader.headings))
        return "the JVM keeps only its 64 largest compiles, so LAST and COUNT cover those";
    if (feed->reader.one_row_a_method)
        return "JDK 22 keeps a method's last compile only, and counts C1 and C2 together";
    return NULL;
}

/* Graal is written in Java, so it takes no arena memory, which is all that HotSpot counts. */
static const char *describe_graal(const JtLink *link)
{
    if (link->jvm && jt_compiler_threads_have_jvmci(link->jvm->compilers))
        return "Graal is the top tier, and allocates in a Java heap, which HotSpot does not count: its compiles are "
               "missing, or only estimated";
    if (link->jvm && link->context->guest.is_present)
        return "Truffle's compiles are missing: Graal allocates in a Java heap, which HotSpot does not count";
    return NULL;
}

static const char *join_caveats(JtMemoryFeed *feed)
{
    const char *dropped = "the smallest methods were dropped to stay under " G_STRINGIFY(JT_LEDGER_MAX_ENTRIES) " rows";
    const char *caveats[] = {feed->ledger->dropped ? dropped : NULL, describe_graal(feed->link), describe_gaps(feed)};
    GString *text = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(caveats); i++)
        if (caveats[i])
            g_string_append_printf(text, "%s%s", text->len ? "; " : "", caveats[i]);
    g_free(feed->caveat);
    feed->caveat = g_string_free(text, text->len == 0);
    return feed->caveat;
}

static JtBasis basis_of(JtMemoryFeed *feed)
{
    JtBasis basis = {.route = "file", .exact = true, .caveat = join_caveats(feed), .none = "the file lists no compile"};
    if (jt_link_is_running(feed->link)) {
        basis.exact = feed->armed && !feed->unasked;
        basis.route = !basis.exact && jt_link_reads_memory(feed->link) ? JT_BY_MEMORY : jt_link_route(feed->link);
        basis.none = "no compile has grown by 1M since jittop began to watch";
    }
    return basis;
}

const JtCompileMemory *jt_memory_feed_read(JtMemoryFeed *feed, GError **error)
{
    bool read = jt_link_is_running(feed->link) ? poll_jvm(feed, error) : poll_file(feed, error);
    if (!read)
        return NULL;
    feed->answer = (JtCompileMemory){.basis = basis_of(feed), .ledger = feed->ledger};
    return &feed->answer;
}
