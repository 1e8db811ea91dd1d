#include "plugins/overview/elsewhere.h"

#include "plugins/advice.h"
#include "plugins/interpreter/pane.h"
#include "plugins/memory/pane.h"
#include "plugins/registry.h"
#include "plugins/threads/pane.h"
#include "plugins/threads/sums.h"

/* One thread is named if it has this share of what the application uses, and is a finding from this share of a core. */
#define MAIN_THREAD_SHARE 0.5
#define BUSY_THREAD 0.15
/* No JVM needs this much outside its own areas, unless its heap is far larger. */
#define LARGE_NATIVE (192 << 20)
#define LARGE_NATIVE_SHARE 0.5

static const JtRow *find_main_thread(const JtSight *sight)
{
    const JtRow *hottest = jt_threads_hottest(jt_sight_pane(sight, jt_threads_plugin.schema), JT_APPLICATION_THREAD);
    double cpu = jt_row_number(hottest, JT_THREADS_CPU);
    double others = sight->cpu - fmax(sight->compiler_cpu, 0) - fmax(sight->gc_cpu, 0);
    return cpu >= MAIN_THREAD_SHARE * others ? hottest : NULL;
}

/* `verb` is "is" or "are", in the target's tense. A file's CPU is of a time that is past. */
static char *say_using(const JtSight *sight, const char *who, const char *verb, double cpu)
{
    if (sight->is_file)
        return g_strdup_printf("%s used %s of a core", who, jt_format(JT_SHARE, cpu).text);
    return g_strdup_printf("%s %s using %s of a core", who, verb, jt_format(JT_SHARE, cpu).text);
}

char *jt_describe_cpu(const JtSight *sight)
{
    const char *are = sight->has_ended ? "were" : "are";
    if (isnan(sight->cpu))
        return NULL;
    if (jt_sight_gc_is_busy(sight))
        return say_using(sight, "garbage collection (GC)", sight->is, sight->gc_cpu);
    if (sight->cpu < JT_BUSY_PROGRAM)
        return g_strdup_printf("the JVM %s idle, at %s of a core", sight->is, jt_format(JT_SHARE, sight->cpu).text);
    const JtRow *thread = find_main_thread(sight);
    if (thread) {
        g_autofree char *who = g_strconcat("the thread ", jt_row_name(thread), NULL);
        return say_using(sight, who, sight->is, jt_row_number(thread, JT_THREADS_CPU));
    }
    double unnamed = fmax(jt_sight_short_lived_cpu(sight), 0);
    if (sight->vm_cpu > fmax(sight->application_cpu, unnamed))
        return say_using(sight, "the JVM's own threads", are, sight->vm_cpu);
    if (unnamed > sight->application_cpu)
        return say_using(sight, "short-lived threads", are, unnamed);
    return say_using(sight, "the application's threads", are, sight->application_cpu);
}

char *jt_describe_past_cpu(const JtSight *sight)
{
    const JtTable *threads = jt_sight_pane(sight, jt_threads_plugin.schema);
    if (isnan(sight->compiler_cpu))
        return NULL;
    double seconds = jt_row_number(jt_table_row(threads, 0), JT_THREADS_SECONDS);
    GString *text = g_string_new(NULL);
    g_string_printf(text, "over %s the compiler used %s of a core", jt_format(JT_SECONDS, seconds).text,
                    jt_format(JT_SHARE, sight->compiler_cpu).text);
    /* A file may lack the busy threads, so it is never called idle. */
    if (fmax(sight->application_cpu, sight->vm_cpu) >= JT_BUSY_PROGRAM || jt_sight_gc_is_busy(sight)) {
        g_autofree char *others = jt_describe_cpu(sight);
        g_string_append_printf(text, ", and %s", others);
    }
    if (threads->partial)
        g_string_append_printf(text, " (%s)", threads->partial);
    return g_string_free(text, FALSE);
}

static bool is_area(const JtRow *area, const char *name)
{
    return area && g_strcmp0(jt_row_name(area), name) == 0;
}

/* Where the JVM's memory is closed, `other` holds the areas that could not be told apart. */
static bool is_native(const JtSight *sight, const JtRow *area)
{
    const JtRow *heap = jt_table_find(jt_sight_pane(sight, jt_memory_plugin.schema), JT_HEAP_AREA);
    return is_area(area, JT_OTHER_AREA) && !isnan(jt_row_number(heap, JT_MEMORY_RSS));
}

static bool is_mostly_native(const JtSight *sight)
{
    double bytes = jt_row_number(sight->largest_area, JT_MEMORY_RSS);
    return is_native(sight, sight->largest_area) && bytes >= LARGE_NATIVE && bytes >= LARGE_NATIVE_SHARE * sight->rss;
}

static const char *name_area(const JtSight *sight, const JtRow *area)
{
    if (is_area(area, JT_HEAP_AREA))
        return "the Java heap";
    if (is_area(area, JT_CODE_AREA))
        return "the code cache";
    if (is_area(area, JT_STACKS_AREA))
        return "the memory of thread stacks";
    if (!is_area(area, JT_OTHER_AREA))
        return jt_row_name(area);
    if (!is_native(sight, area))
        return "memory that jittop cannot tell apart";
    return "other memory outside the heap, such as direct buffers,";
}

static char *describe_area(const JtSight *sight, const JtRow *area)
{
    JtFigure size = jt_format(JT_BYTES, jt_row_number(area, JT_MEMORY_RSS));
    if (area != sight->growing_area)
        return g_strdup_printf("%s %s of its %s", sight->has_ended ? "held" : "holds", size.text,
                               jt_format(JT_BYTES, sight->rss).text);
    return g_strdup_printf("%s grown by %s in %s, to %s", sight->has_ended ? "had" : "has",
                           jt_format(JT_BYTES, jt_row_number(area, JT_MEMORY_CHANGE)).text,
                           jt_format(JT_SECONDS, jt_row_number(area, JT_MEMORY_SECONDS)).text, size.text);
}

/* In a small JVM the libraries outweigh the heap, which is no news. */
static char *describe_modest_memory(const JtSight *sight)
{
    const JtRow *heap = jt_table_find(jt_sight_pane(sight, jt_memory_plugin.schema), JT_HEAP_AREA);
    double bytes = jt_row_number(heap, JT_MEMORY_RSS);
    GString *text = g_string_new(NULL);
    g_string_printf(text, "the RSS %s %s", sight->is, jt_format(JT_BYTES, sight->rss).text);
    if (!isnan(bytes))
        g_string_append_printf(text, ", with %s in the Java heap", jt_format(JT_BYTES, bytes).text);
    return g_string_free(text, FALSE);
}

static char *describe_memory(const JtSight *sight)
{
    const JtRow *area = sight->growing_area ? sight->growing_area : sight->largest_area;
    if (!area)
        return NULL;
    bool is_overhead = is_area(area, JT_OTHER_AREA) && area != sight->growing_area && !is_mostly_native(sight);
    if (is_overhead)
        return describe_modest_memory(sight);
    g_autofree char *figures = describe_area(sight, area);
    if (is_area(area, JT_COMPILER_AREA)) /* at a size and share to blame, it would have decided the verdict */
        return g_strconcat("the compiler's memory ", figures, ", which is too little to blame", NULL);
    return g_strconcat(name_area(sight, area), " ", figures, NULL);
}

char *jt_describe_elsewhere(const JtSight *sight)
{
    g_autofree char *cpu = jt_describe_cpu(sight);
    g_autofree char *memory = describe_memory(sight);
    if (!cpu || !memory)
        return g_strdup(cpu ? cpu : memory);
    bool memory_leads = sight->cpu < BUSY_THREAD && (sight->growing_area || is_mostly_native(sight));
    return memory_leads ? g_strconcat(memory, ", and ", cpu, NULL) : g_strconcat(cpu, ", and ", memory, NULL);
}

static void note_gc(GArray *findings, const JtSight *sight)
{
    if (!jt_sight_gc_is_busy(sight))
        return;
    const JtRow *heap = jt_table_find(jt_sight_pane(sight, jt_memory_plugin.schema), JT_HEAP_AREA);
    const char *fullness = jt_row_text(heap, JT_MEMORY_NOTE);
    GString *evidence = g_string_new(NULL);
    g_autofree char *use = say_using(sight, "it", sight->is, sight->gc_cpu);
    g_string_printf(evidence, "%s, of the process's %s", use, jt_format(JT_SHARE, sight->cpu).text);
    if (fullness)
        g_string_append_printf(evidence, " (the heap: %s)", fullness);
    JtFinding note = {
        .rule = "busy-gc",
        .subject = "garbage collection",
        .row = jt_threads_hottest(jt_sight_pane(sight, jt_threads_plugin.schema), JT_GC_THREAD),
        .evidence = g_string_free(evidence, FALSE),
        .advice = g_strdup("raise -Xmx if the heap is nearly full, or find what fills it; -Xlog:gc or -verbose:gc "
                           "shows each collection"),
    };
    jt_findings_add_note(findings, note);
}

static char *advise_on_thread(const JtSight *sight, const JtRow *thread)
{
    const char *nid = jt_row_text(thread, JT_THREADS_NID);
    if (sight->is_file && nid)
        return g_strdup_printf("its stack is in the file, under nid=%s", nid);
    g_autofree char *profile = jt_advice_to_look(sight->snapshot, jt_profile_plugin.schema, "--for 5s");
    GString *advice = g_string_new(NULL);
    g_string_printf(advice, "%s shows the hot methods", profile);
    if (nid)
        g_string_append_printf(advice, ", and in a thread dump it is nid=%s", nid);
    return g_string_free(advice, FALSE);
}

static void note_thread(GArray *findings, const JtSight *sight)
{
    const JtRow *thread = find_main_thread(sight);
    double cpu = jt_row_number(thread, JT_THREADS_CPU);
    /* Where the JIT is to blame, that is why the thread is busy. */
    if (!(cpu >= BUSY_THREAD) || jt_findings_calling_for(findings, JT_DIAGNOSIS_AT_FAULT))
        return;
    JtFinding note = {
        .rule = "busy-thread",
        .subject = jt_row_name(thread),
        .row = thread,
        .evidence = say_using(sight, "this thread", sight->is, cpu),
        .advice = advise_on_thread(sight, thread),
    };
    jt_findings_add_note(findings, note);
}

static char *advise_on_area(const JtSight *sight, const JtRow *area)
{
    if (is_area(area, JT_HEAP_AREA))
        return g_strdup("-Xmx bounds it");
    if (is_area(area, JT_METASPACE_AREA))
        return g_strdup("look for classes that are loaded without end; -XX:MaxMetaspaceSize bounds it");
    if (is_area(area, JT_STACKS_AREA))
        return g_strdup("look for threads that are started without end");
    if (is_area(area, JT_CODE_AREA))
        return g_strdup("-XX:ReservedCodeCacheSize bounds it");
    if (!is_native(sight, area))
        return g_strdup("with the JVM's memory open to it, jittop would tell the heap from the rest");
    if (jt_row_is_null(area, JT_MEMORY_COMMITTED))
        return g_strdup("-XX:MaxDirectMemorySize bounds direct buffers, and -XX:NativeMemoryTracking=summary would "
                        "tell them from the rest");
    return g_strdup("-XX:MaxDirectMemorySize bounds direct buffers");
}

static void note_area(GArray *findings, const JtSight *sight, const JtRow *area, const char *rule)
{
    g_autofree char *figures = describe_area(sight, area);
    const char *holds = jt_row_text(area, JT_MEMORY_NOTE);
    JtFinding note = {
        .rule = rule,
        .subject = is_area(area, JT_OTHER_AREA) ? "other memory" : jt_row_name(area),
        .row = area,
        .evidence = holds ? g_strdup_printf("it %s (%s)", figures, holds) : g_strconcat("it ", figures, NULL),
        .advice = advise_on_area(sight, area),
    };
    jt_findings_add_note(findings, note);
}

void jt_add_other_notes(GArray *findings, const JtSight *sight)
{
    note_gc(findings, sight);
    note_thread(findings, sight);
    /* The heap and the rest grow in any warm-up, and the compiler's memory has findings of its own. */
    bool is_expected = jt_sight_jit_is_busy(sight) && !is_area(sight->growing_area, JT_OTHER_AREA);
    if (sight->growing_area && !is_expected && !is_area(sight->growing_area, JT_COMPILER_AREA))
        note_area(findings, sight, sight->growing_area, "memory-growth");
    if (is_mostly_native(sight) && sight->largest_area != sight->growing_area)
        note_area(findings, sight, sight->largest_area, "native-memory");
}
