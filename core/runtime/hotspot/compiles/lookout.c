#include "core/runtime/hotspot/compiles/lookout.h"

#include "core/model/method.h"
#include "core/model/text.h"
#include "core/os/lock.h"
#include "core/runtime/look.h"

#include <fcntl.h>

#define BUSY_US (20 * G_TIME_SPAN_MILLISECOND)
/* A compile that starts in such a gap is credited with its faults once it has run much longer; see growth.c. */
#define IDLE_US (100 * G_TIME_SPAN_MILLISECOND)
/* The JVM starts and ends compiler threads as its queues grow and shrink. */
#define SEARCH_US (200 * G_TIME_SPAN_MILLISECOND)
/* A look costs several times what it does to see that the JVM's RSS has not moved, and then it can wait this long. */
#define STEADY_US (500 * G_TIME_SPAN_MILLISECOND)
#define NOTABLE_RSS (256 << 10)
/* A busy JVM has a compile fail now and then. */
#define MANY_BAILOUTS 3
#define LOOK_SECONDS 1.0
#define MOST_COMPILERS 256
#define MOST_ENDED 4096

/* One compiler thread. */
typedef struct {
    JtJavaThread java;
    JtCompilerKind kind;
    bool is_busy;
    JtRunningTask task;
    JtJavaMethod method; /* of that task; it has no name until that is worth reading */
    double age, growth;
} Post;

struct JtLookout {
    const JtVm *vm;
    GThread *thread;

    GMutex mutex; /* guards the rest */
    GCond changed;
    bool stopping;
    JtProcess process; /* a copy that borrows the descriptor, since the worker refreshes its own */
    JtPeeker *peeker;
    JtCompilerThreads *compilers;
    GHashTable *posts; /* by the id of their thread */
    guint64 thread_count;
    gint64 searched_at;
    bool needs_search;
    JtGrowth *growth;
    JtPagingMeter paging;
    JtSightings fresh; /* since they were last taken; it has no running ones */
    double bailouts;
    bool gathers_attempts;
    int statm;
    double rss; /* at the last look */
    gint64 looked_at;
    bool is_busy;
};

static void free_post(void *data)
{
    Post *post = data;
    jt_java_method_clear(&post->method);
    g_free(post);
}

static Post *post_of(const JtLookout *lookout, const JtThread *thread)
{
    return g_hash_table_lookup(lookout->posts, GINT_TO_POINTER(thread->id));
}

static JtThread *thread_at(const JtLookout *lookout, guint index)
{
    return &g_array_index(lookout->compilers->threads, JtThread, index);
}

static JtQueueEntry entry_of(const Post *post, const JtThread *thread)
{
    return (JtQueueEntry){
        .id = post->task.id,
        .tier = post->task.tier,
        .bytecodes = post->method.bytecodes,
        .osr = post->task.osr_bci >= 0,
        .running = true,
        .method = jt_method_without_signature(post->method.name),
        .compiler = jt_compiler_named_by(thread->stat.name),
        .thread_id = thread->id,
        .age = post->age,
        .growth = post->growth,
    };
}

static void end_task(JtLookout *lookout, Post *post, const JtThread *thread)
{
    const JtSightings *fresh = &lookout->fresh;
    if (post->method.name && post->growth >= JT_NOTABLE_GROWTH && fresh->grown->len < MOST_ENDED) {
        JtQueueEntry entry = entry_of(post, thread);
        g_array_append_val(fresh->grown, entry);
    }
    if (post->method.name && lookout->gathers_attempts && fresh->attempts->len < MOST_ENDED) {
        JtAttempt attempt = {.task = post->task, .method = post->method};
        g_array_append_val(fresh->attempts, attempt);
        post->method.name = NULL;
    }
    jt_java_method_clear(&post->method);
    post->is_busy = false;
    post->growth = NAN;
}

static gboolean has_ended(void *id, G_GNUC_UNUSED void *post, void *threads)
{
    return !jt_threads_find(threads, GPOINTER_TO_INT(id));
}

/* /proc names the compiler threads, and the JVM's own list tells where each keeps its task. */
static void search_threads(JtLookout *lookout)
{
    jt_compiler_threads_refresh(lookout->compilers, &lookout->process);
    GArray *threads = lookout->compilers->threads;
    g_array_set_size(threads, MIN(threads->len, MOST_COMPILERS));
    g_hash_table_foreach_remove(lookout->posts, has_ended, threads);
    g_autoptr(GArray) java_threads = NULL;
    for (guint i = 0; i < threads->len; i++) {
        const JtThread *thread = thread_at(lookout, i);
        if (post_of(lookout, thread))
            continue;
        if (!java_threads)
            java_threads = jt_java_threads_read(lookout->vm, lookout->peeker);
        const JtJavaThread *java =
            jt_java_threads_find(java_threads, jt_process_inner_thread_id(&lookout->process, thread->id));
        if (!java)
            continue;
        Post *post = g_new(Post, 1);
        bool is_jvmci = g_str_has_prefix(thread->stat.name, "JVMCI");
        *post = (Post){.java = *java, .kind = is_jvmci ? JT_JVMCI_COMPILER : JT_BUILT_IN_COMPILER};
        g_hash_table_insert(lookout->posts, GINT_TO_POINTER(thread->id), post);
    }
    lookout->searched_at = g_get_monotonic_time();
}

/* False for a JVM that is ending, whose memory reads as zeros. What was last seen of it then stands. */
static bool notice_new_threads(JtLookout *lookout)
{
    guint64 count = jt_peek_static(lookout->peeker, lookout->vm->layout.thread.count);
    if (count == 0)
        return false;
    bool has_changed = count != lookout->thread_count;
    lookout->thread_count = count;
    lookout->needs_search |= has_changed;
    if (lookout->needs_search && g_get_monotonic_time() - lookout->searched_at >= SEARCH_US) {
        search_threads(lookout);
        lookout->needs_search = has_changed; /* a thread is counted before it takes its name */
    }
    return true;
}

static bool read_task(const JtLookout *lookout, const Post *post, JtRunningTask *task)
{
    return jt_running_task_read(lookout->vm, lookout->peeker, &post->java, post->kind, task);
}

static bool still_runs_its_task(const JtLookout *lookout, const Post *post)
{
    JtRunningTask task;
    jt_peeker_forget(lookout->peeker);
    return read_task(lookout, post, &task) && task.id == post->task.id && task.method == post->task.method;
}

/* A compile's faults are those between two readings of them, which must both fall while it runs. */
static void visit(JtLookout *lookout, Post *post, JtThread *thread)
{
    if (post->is_busy) {
        jt_process_thread_stat(&lookout->process, thread->id, &thread->stat);
        if (still_runs_its_task(lookout, post))
            return;
        end_task(lookout, post, thread);
        post->is_busy = read_task(lookout, post, &post->task);
        return;
    }
    post->is_busy = read_task(lookout, post, &post->task);
    if (post->is_busy)
        jt_process_thread_stat(&lookout->process, thread->id, &thread->stat);
}

static void name_task(JtLookout *lookout, Post *post)
{
    if (post->method.name)
        return;
    if (jt_java_method_read(lookout->vm, lookout->peeker, post->task.method, &post->method) &&
        !still_runs_its_task(lookout, post))
        jt_java_method_clear(&post->method);
}

/* `reading` lacks only its time and threads. */
static void measure_growth(JtLookout *lookout, JtGrowthReading reading)
{
    g_autoptr(GArray) entries = g_array_new(FALSE, FALSE, sizeof(JtQueueEntry));
    for (guint i = 0; i < lookout->compilers->threads->len; i++) {
        const JtThread *thread = thread_at(lookout, i);
        const Post *post = post_of(lookout, thread);
        if (post && post->is_busy)
            g_array_append_val(entries, ((JtQueueEntry){.id = post->task.id, .running = true, .thread = thread}));
    }
    reading.seconds = jt_moment_now().seconds;
    reading.threads = lookout->compilers->threads;
    jt_growth_update(lookout->growth, &reading, entries);

    double sum = 0;
    for (guint i = 0; i < entries->len; i++) {
        const JtQueueEntry *entry = &g_array_index(entries, JtQueueEntry, i);
        Post *post = post_of(lookout, entry->thread);
        post->age = entry->age;
        post->growth = entry->growth;
        sum += fmax(entry->growth, 0);
        if (post->growth >= JT_NOTABLE_GROWTH || lookout->gathers_attempts)
            name_task(lookout, post);
    }
    lookout->fresh.most_growth = fmax(lookout->fresh.most_growth, sum);
    lookout->is_busy = entries->len > 0;
}

/* `statm` starts with the pages that are mapped, and those that are resident. NAN if it cannot be read. */
static double read_rss(const JtLookout *lookout)
{
    char text[128] = "";
    if (pread(lookout->statm, text, sizeof text - 1, 0) <= 0)
        return NAN;
    return jt_leading_number(jt_after(text, " ")) * getpagesize();
}

static void look(JtLookout *lookout, JtGrowthReading reading)
{
    lookout->looked_at = g_get_monotonic_time();
    jt_peeker_begin(lookout->peeker, jt_deadline(LOOK_SECONDS, NULL));
    if (lookout->paging.huge_page > 0)
        jt_stat_read(lookout->process.directory, "stat", &lookout->process.stat);
    if (!notice_new_threads(lookout))
        return;
    for (guint i = 0; i < lookout->compilers->threads->len; i++) {
        JtThread *thread = thread_at(lookout, i);
        Post *post = post_of(lookout, thread);
        if (post)
            visit(lookout, post, thread);
    }
    reading.paging = jt_paging_measure(&lookout->paging, &lookout->process, &lookout->process.stat);
    measure_growth(lookout, reading);
}

/* The JVM's totals are read once a sample, which is too seldom to say anything of the gaps between these looks. */
static const JtGrowthReading without_totals = {.compile_time = NAN, .bailouts = NAN};

static void look_if_worthwhile(JtLookout *lookout)
{
    double rss = read_rss(lookout);
    bool is_steady = fabs(rss - lookout->rss) < NOTABLE_RSS;
    bool is_due = g_get_monotonic_time() - lookout->looked_at >= STEADY_US;
    if (is_steady && !is_due && !lookout->gathers_attempts)
        return;
    lookout->rss = rss;
    look(lookout, without_totals);
}

static void *keep_watch(void *data)
{
    JtLookout *lookout = data;
    JT_LOCK(&lookout->mutex);
    gint64 due = g_get_monotonic_time() + BUSY_US;
    while (!lookout->stopping) {
        if (g_cond_wait_until(&lookout->changed, &lookout->mutex, due))
            continue;
        look_if_worthwhile(lookout);
        due = g_get_monotonic_time() + (lookout->is_busy || lookout->gathers_attempts ? BUSY_US : IDLE_US);
    }
    return NULL;
}

static double bailouts_of(const JtJvm *jvm)
{
    return jt_perfdata_number(jvm->counters, "sun.ci.totalBailouts");
}

JtLookout *jt_lookout_new(const JtJvm *jvm)
{
    JtLookout *lookout = g_new(JtLookout, 1);
    *lookout = (JtLookout){
        .vm = jvm->vm,
        .process = {.pid = jvm->process->pid, .directory = jvm->process->directory, .stat = jvm->process->stat},
        .peeker = jt_vm_new_peeker(jvm->vm),
        .compilers = jt_compiler_threads_new(),
        .posts = g_hash_table_new_full(NULL, NULL, NULL, free_post),
        .growth = jt_growth_new(),
        .bailouts = bailouts_of(jvm),
        .statm = openat(jvm->process->directory, "statm", O_RDONLY | O_CLOEXEC),
    };
    jt_sightings_init(&lookout->fresh);
    g_mutex_init(&lookout->mutex);
    g_cond_init(&lookout->changed);
    /* The totals can show that a compile which is running already is all that its thread has done. */
    look(lookout, (JtGrowthReading){
                      .compile_time = jt_perfdata_number(jvm->counters, "java.ci.totalTime") / 1e9,
                      .bailouts = lookout->bailouts,
                  });
    lookout->thread = g_thread_new("lookout", keep_watch, lookout);
    return lookout;
}

void jt_lookout_free(JtLookout *lookout)
{
    g_mutex_lock(&lookout->mutex);
    lookout->stopping = true;
    g_cond_signal(&lookout->changed);
    g_mutex_unlock(&lookout->mutex);
    g_thread_join(lookout->thread);

    jt_sightings_clear(&lookout->fresh);
    jt_close(&lookout->statm);
    jt_growth_free(lookout->growth);
    g_hash_table_unref(lookout->posts);
    jt_compiler_threads_free(lookout->compilers);
    jt_peeker_free(lookout->peeker);
    g_cond_clear(&lookout->changed);
    g_mutex_clear(&lookout->mutex);
    g_free(lookout);
}

/* An idle thread's faults are not read between samples, so those of compiles too short to be seen would add up. */
static void adopt_fresh_figures(JtLookout *lookout, const GArray *fresh)
{
    for (guint i = 0; i < fresh->len; i++) {
        const JtThread *thread = &g_array_index(fresh, JtThread, i);
        const Post *post = post_of(lookout, thread);
        JtThread *own = (JtThread *)jt_threads_find(lookout->compilers->threads, thread->id);
        lookout->needs_search |= !post;
        if (post && !post->is_busy && thread->stat.minor_faults >= own->stat.minor_faults)
            own->stat = thread->stat;
    }
}

/* Those that nobody has removed give way at the limit. */
static void move_ended(GArray *from, GArray *to)
{
    if (to->len >= MOST_ENDED)
        g_array_set_size(to, 0);
    gsize count = 0;
    g_autofree void *items = g_array_steal(from, &count);
    g_array_append_vals(to, items, (guint)count);
}

bool jt_lookout_take(JtLookout *lookout, const JtJvm *jvm, JtSightings *sightings)
{
    JT_LOCK(&lookout->mutex);
    adopt_fresh_figures(lookout, jvm->compilers->threads);
    look(lookout, without_totals);

    move_ended(lookout->fresh.grown, sightings->grown);
    move_ended(lookout->fresh.attempts, sightings->attempts);
    sightings->most_growth = lookout->fresh.most_growth;
    lookout->fresh.most_growth = 0;
    lookout->gathers_attempts = bailouts_of(jvm) - lookout->bailouts >= MANY_BAILOUTS;
    lookout->bailouts = bailouts_of(jvm);

    g_array_set_size(sightings->running, 0);
    for (guint i = 0; i < lookout->compilers->threads->len; i++) {
        const JtThread *thread = thread_at(lookout, i);
        Post *post = post_of(lookout, thread);
        if (!post || !post->is_busy)
            continue;
        name_task(lookout, post);
        if (!post->method.name)
            continue;
        JtQueueEntry entry = entry_of(post, thread);
        g_array_append_val(sightings->running, entry);
    }
    return g_hash_table_size(lookout->posts) > 0;
}

static void clear_attempt(void *attempt)
{
    jt_java_method_clear(&((JtAttempt *)attempt)->method);
}

void jt_sightings_init(JtSightings *sightings)
{
    *sightings = (JtSightings){
        .running = jt_queue_entries_new(),
        .grown = jt_queue_entries_new(),
        .attempts = g_array_new(FALSE, FALSE, sizeof(JtAttempt)),
    };
    g_array_set_clear_func(sightings->attempts, clear_attempt);
}

void jt_sightings_clear(JtSightings *sightings)
{
    g_array_unref(sightings->running);
    g_array_unref(sightings->grown);
    g_array_unref(sightings->attempts);
}
