#include "core/runtime/art/dumps.h"

#include "core/model/text.h"
#include "core/runtime/savers.h"

#include <string.h>

static const char *const counter_keys[JT_ART_COUNTERS] = {
    [JT_ART_BYTES_WRITTEN] = "total_bytes_written=",
    [JT_ART_WRITES] = "total_number_of_writes=",
    [JT_ART_QUERIES] = "total_number_of_code_cache_queries=",
    [JT_ART_SKIPPED] = "total_number_of_skipped_writes=",
    [JT_ART_FAILED] = "total_number_of_failed_writes=",
    [JT_ART_SLEEP_MS] = "total_ms_of_sleep=",
    [JT_ART_WORK_MS] = "total_ms_of_work=",
    [JT_ART_FOREIGN_DEX_MARKS] = "total_number_of_foreign_dex_marks=",
    [JT_ART_ENTRIES_CACHED] = "max_number_profile_entries_cached=",
    [JT_ART_HOT_SPIKES] = "total_number_of_hot_spikes=",
    [JT_ART_WAKEUPS] = "total_number_of_wake_ups=",
};

/* The layout does not follow the OS version, so each line is known by its own words. */
static const struct {
    const char *marker;
    const char *name;
    JtUnit unit;
} figure_lines[] = {
    {"Current JIT code cache size", "code cache used", JT_BYTES},
    {"Current JIT data cache size", "data cache used", JT_BYTES},
    {"Current JIT mini-debug-info size", "debug info", JT_BYTES},
    {"Current JIT capacity", "capacity for code and data", JT_BYTES},
    {"Current number of JIT JNI stub entries", "JNI stubs", JT_COUNT},
    {"Current number of JIT code cache entries", "code cache entries", JT_COUNT},
    {"Total number of JIT compilations for on stack replacement", "OSR compiles", JT_COUNT},
    {"Total number of JIT compilations", "compiles", JT_COUNT},
    {"Total number of JIT baseline compilations", "baseline compiles", JT_COUNT},
    {"Total number of JIT optimized compilations", "optimized compiles", JT_COUNT},
    {"Total number of deoptimizations", "deoptimisations", JT_COUNT},
    {"Total number of JIT code cache collections", "code cache collections", JT_COUNT},
};

static void free_dump(void *data)
{
    JtArtDump *dump = data;
    g_free(dump->time_text);
    g_clear_pointer(&dump->figures, jt_table_unref);
    g_free(dump);
}

static void free_process(void *data)
{
    JtArtProcess *process = data;
    g_free(process->name);
    g_ptr_array_unref(process->dumps);
    g_free(process);
}

static void begin_block(JtArtReader *reader, double pid)
{
    g_clear_pointer(&reader->name, g_free);
    g_clear_pointer(&reader->time_text, g_free);
    reader->pid = pid < G_MAXINT ? (int)pid : 0;
    reader->skipping = false;
    reader->dump = NULL;
}

void jt_art_reader_clear(JtArtReader *reader)
{
    begin_block(reader, 0);
    g_clear_pointer(&reader->by_name, g_hash_table_unref);
    g_clear_pointer(&reader->processes, g_ptr_array_unref);
}

static double parse_time(const char *text)
{
    g_autoptr(GTimeZone) utc = g_time_zone_new_utc();
    g_autoptr(GDateTime) time = text ? g_date_time_new_from_iso8601(text, utc) : NULL;
    return time ? (double)g_date_time_to_unix(time) + g_date_time_get_microsecond(time) / 1e6 : NAN;
}

static char *process_key(int pid, const char *name)
{
    return g_strdup_printf("%d %s", pid, name);
}

static JtArtProcess *current_process(JtArtReader *reader)
{
    if (!reader->processes) {
        reader->processes = g_ptr_array_new_with_free_func(free_process);
        reader->by_name = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    }
    const char *name = reader->name ? reader->name : "unnamed process";
    g_autofree char *key = process_key(reader->pid, name);
    JtArtProcess *process = g_hash_table_lookup(reader->by_name, key);
    reader->overflowed |= !process && reader->processes->len >= JT_ART_MAX_PROCESSES;
    if (process || reader->overflowed)
        return process;
    process = g_new(JtArtProcess, 1);
    *process = (JtArtProcess){reader->pid, g_strdup(name), g_ptr_array_new_with_free_func(free_dump)};
    g_ptr_array_add(reader->processes, process);
    g_hash_table_insert(reader->by_name, g_steal_pointer(&key), process);
    return process;
}

/* A bugreport holds its last ANR twice: dumps of one process at one time are one dump. */
static JtArtDump *current_dump(JtArtReader *reader)
{
    JtArtProcess *process = reader->dump ? NULL : current_process(reader);
    if (!process)
        return reader->dump;
    double time = parse_time(reader->time_text);
    guint place = process->dumps->len;
    for (; place > 0 && ((JtArtDump *)process->dumps->pdata[place - 1])->time >= time; place--)
        if (((JtArtDump *)process->dumps->pdata[place - 1])->time == time)
            return reader->dump = process->dumps->pdata[place - 1];
    JtArtDump *dump = g_new0(JtArtDump, 1);
    dump->time_text = g_strdup(reader->time_text);
    dump->time = time;
    dump->uptime = NAN;
    for (int i = 0; i < JT_ART_COUNTERS; i++)
        dump->counters[i] = NAN;
    g_ptr_array_insert(process->dumps, (int)place, dump);
    if (process->dumps->len > JT_ART_MAX_DUMPS)
        g_ptr_array_remove_index(process->dumps, place == 0);
    return reader->dump = dump;
}

/* "67KB" of "67KB / 72KB". NAN if the unit was cut off. */
static double parse_size(const char *text)
{
    g_autofree char *word = g_strndup(text, strcspn(text, " "));
    double size = NAN;
    return g_str_has_suffix(word, "B") && jt_parse(JT_BYTES, word, &size, NULL) ? size : NAN;
}

/* Published tables never change, so each figure makes a new one. */
static void add_figure(JtArtDump *dump, const char *name, JtUnit unit, double value)
{
    if (isnan(value) || jt_table_find(dump->figures, name) || jt_table_length(dump->figures) >= JT_ART_MAX_FIGURES)
        return;
    g_autoptr(JtTable) before = dump->figures;
    dump->figures = jt_table_new(&jt_jit_figure_schema);
    for (guint i = 0; i < jt_table_length(before); i++)
        jt_table_share(dump->figures, jt_table_row(before, i));
    JtRow *row = jt_table_add(dump->figures, name);
    jt_row_set(row, JT_FIGURE_VALUE, value);
    jt_row_set_text(row, JT_FIGURE_UNIT, jt_unit_name(unit));
    jt_row_set_text(row, JT_FIGURE_NAME, name);
}

static void read_figure(JtArtDump *dump, const char *line)
{
    const char *kind = jt_after(line, "Number of ");
    const char *count = kind ? strstr(kind, " deoptimizations: ") : NULL;
    const char *largest = jt_after(jt_after(line, "Memory used for compilation: "), "Max: ");
    const char *uptime = jt_after(line, "timestamp_since_start_ms: ");
    if (count) {
        g_autofree char *name = g_strdup_printf("deoptimisations: %.*s", (int)MIN(count - kind, 80), kind);
        add_figure(dump, name, JT_COUNT, jt_leading_number(jt_after(count, ": ")));
    } else if (largest) {
        add_figure(dump, "memory of the largest compile", JT_BYTES, parse_size(largest));
    } else if (uptime) {
        dump->uptime = jt_leading_number(uptime) / 1000;
    }
    for (size_t i = 0; i < G_N_ELEMENTS(figure_lines); i++) {
        const char *value = jt_after(jt_after(line, figure_lines[i].marker), ": ");
        if (value) {
            add_figure(dump, figure_lines[i].name, figure_lines[i].unit,
                       figure_lines[i].unit == JT_BYTES ? parse_size(value) : jt_leading_number(value));
            return;
        }
    }
}

static void read_counter(JtArtReader *reader, const char *text, bool doubtful)
{
    for (int i = 0; i < JT_ART_COUNTERS; i++) {
        if (!g_str_has_prefix(text, counter_keys[i]))
            continue;
        /* Blocks pasted without their headers follow one another. */
        if (reader->dump && !reader->time_text && !isnan(reader->dump->counters[i]))
            reader->dump = NULL;
        JtArtDump *dump = current_dump(reader);
        const char *digits = text + strlen(counter_keys[i]);
        if (dump)
            dump->has_saver = true;
        if (dump && (!doubtful || *digits == '0'))
            dump->counters[i] = jt_leading_number(digits);
    }
}

static bool read_frame(JtArtReader *reader, const char *line)
{
    const char *dashes = jt_after(line, "----- ");
    const char *tombstone = dashes ? NULL : strstr(line, " >>> ");
    if (dashes && g_str_has_prefix(dashes, "pid ")) {
        const char *time = jt_after(dashes, " at ");
        const char *end = time ? strstr(time, " -----") : NULL;
        begin_block(reader, jt_leading_number(dashes + strlen("pid ")));
        reader->time_text = end ? g_strndup(time, MIN(end - time, 64)) : NULL;
    } else if (dashes && (g_str_has_prefix(dashes, "Waiting Channels") || g_str_has_prefix(dashes, "end "))) {
        if (reader->dump && *dashes == 'e')
            reader->dump->ended = true;
        begin_block(reader, 0);
        reader->skipping = *dashes == 'W';
    } else if (tombstone && strstr(line, "pid: ")) { /* xCrash writes no header */
        begin_block(reader, jt_leading_number(jt_after(line, "pid: ")));
    } else {
        return false;
    }
    return true;
}

bool jt_art_read_line(JtArtReader *reader, const JtLine *line)
{
    const char *text = line->text;
    if (read_frame(reader, text) || reader->skipping)
        return false;
    const char *name = jt_after(text, "Cmd line: ");
    const char *counter = jt_after(text, "ProfileSaver ");
    /* A trace goes on after its counters, so one that ends inside a number was cut there. */
    bool doubtful = line->unterminated && reader->pid;
    if (name) {
        if (reader->name)
            begin_block(reader, 0);
        reader->name = g_strndup(name, MIN(strlen(name), 256));
    } else if (counter) {
        read_counter(reader, counter, doubtful);
    } else if (reader->dump || strstr(text, "Current JIT ") ||
               (reader->name && (strstr(text, "DALVIK THREADS") || strstr(text, "Zygote loaded classes") ||
                                 strstr(text, "Build type: ")))) {
        if (current_dump(reader) && !doubtful && strstr(text, ": "))
            read_figure(reader->dump, text);
    }
    return reader->dump != NULL;
}

const JtArtProcess *jt_art_reader_find(const JtArtReader *reader, int pid, const char *name)
{
    g_autofree char *key = process_key(pid, name);
    return reader->by_name ? g_hash_table_lookup(reader->by_name, key) : NULL;
}
