#include "core/runtime/art/saver.h"

static JtSaverCounts counts_of(const JtArtDump *dump)
{
    const double *counters = dump->counters;
    /* Android 7 never counts a spike. Only it has the foreign dex marks. */
    bool counts_spikes = isnan(counters[JT_ART_FOREIGN_DEX_MARKS]);
    return (JtSaverCounts){
        .wakeups = counters[JT_ART_WAKEUPS],
        .writes = counters[JT_ART_WRITES],
        .hot_spikes = counts_spikes ? counters[JT_ART_HOT_SPIKES] : NAN,
        .skipped_writes = counters[JT_ART_SKIPPED],
        .failed_writes = counters[JT_ART_FAILED],
        .bytes_written = counters[JT_ART_BYTES_WRITTEN],
        .notifications = NAN,
        .queries = counters[JT_ART_QUERIES],
        .work = counters[JT_ART_WORK_MS] / 1000,
        .sleep = counters[JT_ART_SLEEP_MS] / 1000,
    };
}

/* Returns the latest that has a saver, or NULL. */
static const JtArtDump *add_dumps(const JtArtProcess *process, GArray *dumps)
{
    const JtArtDump *latest = NULL;
    for (guint i = 0; process && i < process->dumps->len; i++) {
        const JtArtDump *dump = process->dumps->pdata[i];
        if (!dump->has_saver)
            continue;
        JtSaverDump point = {
            .counts = counts_of(dump),
            .number = i,
            .time_text = dump->time_text,
            .time = dump->time,
            .uptime = dump->uptime,
        };
        g_array_append_val(dumps, point);
        latest = dump;
    }
    return latest;
}

static const char *explain_none(const JtArtProcess *process)
{
    if (process && !jt_art_latest_dump(process)->ended)
        return "the dump ends before any saver's counters; from Android 14 they follow all the stacks";
    return "this process has no profile saver: its JIT is off, or all its code is compiled ahead";
}

void jt_art_describe_saver(const JtArtSource *art, JtSavers *savers)
{
    g_autoptr(GArray) dumps = g_array_new(FALSE, FALSE, sizeof(JtSaverDump));
    const JtArtDump *latest = add_dumps(art->process, dumps);
    bool has_thread = !isnan(art->saver_waits);
    savers->basis = (JtBasis){.route = art->on_device ? "adb" : "file", .exact = !has_thread};
    if (!has_thread && !latest) {
        savers->basis.none = explain_none(art->process);
        return;
    }
    if (has_thread && latest)
        savers->basis.caveat = "only ACTIVITY is live; the rest is from the last dump";
    else if (has_thread)
        savers->basis.caveat =
            "activity is the thread's waits, not its wake-ups; exact counters need a dump, which --exact takes";
    else if (isnan(latest->counters[JT_ART_WAKEUPS]))
        savers->basis.caveat = "the dump is cut off among the saver's counters";
    JtSaver saver = {
        .name = art->source.identity.name,
        .dumps = g_steal_pointer(&dumps),
        .jit = latest ? latest->figures : NULL,
        .waits = art->saver_waits,
        .period = NAN,
    };
    g_array_append_val(savers->list, saver);
}
