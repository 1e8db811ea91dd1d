#include "core/runtime/hotspot/compiles/posts.h"

#include "core/model/method.h"
#include "core/runtime/hotspot/compiles/glance.h"
#include "core/runtime/hotspot/compiles/growth.h"
#include "core/runtime/look.h"

/* The JVM starts and ends compiler threads as its queues grow and shrink. */
#define SEARCH_US (200 * G_TIME_SPAN_MILLISECOND)
#define UNPROMPTED_SEARCH_US (5 * G_TIME_SPAN_SECOND)
/* A busy JVM has a compile fail now and then. */
#define MANY_BAILOUTS 3
#define LOOK_SECONDS 1.0
#define MOST_COMPILERS 256
#define SWAP_CHECKING_GROWTH (8 << 20)

/* One compiler thread. */
typedef struct {
    JtJavaThread java;
    JtCompilerKind kind;
    bool is_busy;
    JtRunningTask task;
    JtJavaMethod method; /* of that task; it has no name until that is worth reading */
    double age, growth, cpu;
    double peak; /* the most that a task of it has grown by, since the sightings were last taken */
} Post;

struct JtPosts {
    const JtVm *vm;
    JtProcess process; /* a copy that borrows the descriptor, since the worker refreshes its own */
    JtPeeker *peeker;
    JtCompilerThreads *compilers;
    GHashTable *by_thread; /* the Posts, by its id */
    guint64 thread_count;
    gint64 searched_at;
    bool needs_search;
    JtGrowth *growth;
    JtPagingMeter paging;
    JtGlance glance;
    double running_growth; /* at the last look */
    JtSightings fresh;     /* since they were last taken; it has no running ones */
    double bailouts;
    bool gathers_attempts;
    bool is_busy;
};

static void free_post(void *data)
{
    Post *post = data;
    jt_java_method_clear(&post->method);
    g_free(post);
}

static Post *post_of(const JtPosts *posts, const JtThread *thread)
{
    return g_hash_table_lookup(posts->by_thread, GINT_TO_POINTER(thread->id));
}

static JtThread *thread_at(const JtPosts *posts, guint index)
{
    return &g_array_index(posts->compilers->threads, JtThread, index);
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
        .cpu = post->cpu,
    };
}

static void end_task(JtPosts *posts, Post *post, const JtThread *thread)
{
    const JtSightings *fresh = &posts->fresh;
    if (post->method.name && post->growth >= JT_NOTABLE_GROWTH && fresh->grown->len < JT_MOST_ENDED) {
        JtQueueEntry entry = entry_of(post, thread);
        g_array_append_val(fresh->grown, entry);
    }
    if (post->method.name && posts->gathers_attempts && fresh->attempts->len < JT_MOST_ENDED) {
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
static void search_threads(JtPosts *posts)
{
    jt_compiler_threads_refresh(posts->compilers, &posts->process);
    GArray *threads = posts->compilers->threads;
    g_array_set_size(threads, MIN(threads->len, MOST_COMPILERS));
    g_hash_table_foreach_remove(posts->by_thread, has_ended, threads);
    g_autoptr(GArray) java_threads = NULL;
    for (guint i = 0; i < threads->len; i++) {
        const JtThread *thread = thread_at(posts, i);
        if (post_of(posts, thread))
            continue;
        if (!java_threads)
            java_threads = jt_java_threads_read(posts->vm, posts->peeker);
        const JtJavaThread *java =
            jt_java_threads_find(java_threads, jt_process_inner_thread_id(&posts->process, thread->id));
        if (!java)
            continue;
        Post *post = g_new(Post, 1);
        bool is_jvmci = g_str_has_prefix(thread->stat.name, "JVMCI");
        *post = (Post){.java = *java, .kind = is_jvmci ? JT_JVMCI_COMPILER : JT_BUILT_IN_COMPILER};
        g_hash_table_insert(posts->by_thread, GINT_TO_POINTER(thread->id), post);
    }
    posts->searched_at = g_get_monotonic_time();
}

/* False for a JVM that is ending, whose memory reads as zeros. What was last seen of it then stands. */
static bool notice_new_threads(JtPosts *posts)
{
    guint64 count = jt_peek_static(posts->peeker, posts->vm->layout.thread.count);
    if (count == 0)
        return false;
    bool has_changed = count != posts->thread_count;
    posts->thread_count = count;
    posts->needs_search |= has_changed;
    if (posts->needs_search && g_get_monotonic_time() - posts->searched_at >= SEARCH_US) {
        search_threads(posts);
        posts->needs_search = has_changed; /* a thread is counted before it takes its name */
    }
    return true;
}

static bool read_task(const JtPosts *posts, const Post *post, JtRunningTask *task)
{
    return jt_running_task_read(posts->vm, posts->peeker, &post->java, post->kind, task);
}

static bool still_runs_its_task(const JtPosts *posts, const Post *post)
{
    JtRunningTask task;
    jt_peeker_forget(posts->peeker);
    return read_task(posts, post, &task) && task.id == post->task.id && task.method == post->task.method;
}

/* A compile's faults are those between two readings of them, which must both fall while it runs. */
static void visit(JtPosts *posts, Post *post, JtThread *thread)
{
    if (post->is_busy) {
        jt_process_thread_stat(&posts->process, thread->id, &thread->stat);
        if (still_runs_its_task(posts, post))
            return;
        end_task(posts, post, thread);
        post->is_busy = read_task(posts, post, &post->task);
        return;
    }
    post->is_busy = read_task(posts, post, &post->task);
    if (post->is_busy)
        jt_process_thread_stat(&posts->process, thread->id, &thread->stat);
}

static void name_task(JtPosts *posts, Post *post)
{
    if (post->method.name)
        return;
    if (jt_java_method_read(posts->vm, posts->peeker, post->task.method, &post->method) &&
        !still_runs_its_task(posts, post))
        jt_java_method_clear(&post->method);
}

/* `reading` lacks only its time and threads. */
static void measure_growth(JtPosts *posts, JtGrowthReading reading)
{
    g_autoptr(GArray) entries = g_array_new(FALSE, FALSE, sizeof(JtQueueEntry));
    for (guint i = 0; i < posts->compilers->threads->len; i++) {
        const JtThread *thread = thread_at(posts, i);
        const Post *post = post_of(posts, thread);
        if (post && post->is_busy)
            g_array_append_val(entries, ((JtQueueEntry){.id = post->task.id, .running = true, .thread = thread}));
    }
    reading.seconds = jt_moment_now().seconds;
    reading.threads = posts->compilers->threads;
    jt_growth_update(posts->growth, &reading, entries);

    double sum = 0;
    for (guint i = 0; i < entries->len; i++) {
        const JtQueueEntry *entry = &g_array_index(entries, JtQueueEntry, i);
        Post *post = post_of(posts, entry->thread);
        post->age = entry->age;
        post->growth = entry->growth;
        post->cpu = entry->cpu;
        sum += fmax(entry->growth, 0);
        if (post->growth > post->peak) {
            posts->fresh.thread_peaks += post->growth - post->peak;
            post->peak = post->growth;
        }
        if (post->growth >= JT_NOTABLE_GROWTH || posts->gathers_attempts)
            name_task(posts, post);
    }
    posts->fresh.most_growth = fmax(posts->fresh.most_growth, sum);
    posts->running_growth = sum;
    posts->is_busy = entries->len > 0;
}

/* What a growing compile pushes out to swap is growth too. That takes a costlier file to read. */
static double read_footprint(JtPosts *posts)
{
    bool counts_swap =
        posts->running_growth >= SWAP_CHECKING_GROWTH && jt_process_refresh_status(&posts->process, NULL);
    return jt_glance_read(&posts->glance) + (counts_swap ? posts->process.status.swapped : 0);
}

/* False for a JVM that is ending. */
static bool look(JtPosts *posts, JtGrowthReading reading)
{
    jt_peeker_begin(posts->peeker, jt_deadline(LOOK_SECONDS, NULL));
    if (posts->paging.huge_page > 0)
        jt_stat_read(posts->process.directory, "stat", &posts->process.stat);
    if (!notice_new_threads(posts))
        return false;
    for (guint i = 0; i < posts->compilers->threads->len; i++) {
        JtThread *thread = thread_at(posts, i);
        Post *post = post_of(posts, thread);
        if (post)
            visit(posts, post, thread);
    }
    reading.paging = jt_paging_measure(&posts->paging, &posts->process, &posts->process.stat);
    reading.footprint = read_footprint(posts);
    measure_growth(posts, reading);
    return true;
}

/* The totals can show that a compile which is running already is all that its thread has done since the last look. */
static bool look_with_totals(JtPosts *posts, const JtJvm *jvm)
{
    double compile_time = jt_perfdata_number(jvm->counters, "java.ci.totalTime") / 1e9;
    return look(posts, (JtGrowthReading){.compile_time = compile_time, .bailouts = jt_jvm_total_bailouts(jvm)});
}

JtPosts *jt_posts_new(const JtJvm *jvm)
{
    JtPosts *posts = g_new(JtPosts, 1);
    *posts = (JtPosts){
        .vm = jvm->vm,
        .process = {.pid = jvm->process->pid, .directory = jvm->process->directory, .stat = jvm->process->stat},
        .peeker = jt_vm_new_peeker(jvm->vm),
        .compilers = jt_compiler_threads_new(),
        .by_thread = g_hash_table_new_full(NULL, NULL, NULL, free_post),
        .growth = jt_growth_new(),
        .glance = jt_glance_open(jvm->process),
        .bailouts = jt_jvm_total_bailouts(jvm),
    };
    jt_compiler_threads_learn_others(posts->compilers, jvm->compilers);
    jt_sightings_init(&posts->fresh);
    look_with_totals(posts, jvm);
    return posts;
}

void jt_posts_free(JtPosts *posts)
{
    jt_sightings_clear(&posts->fresh);
    jt_glance_close(&posts->glance);
    jt_growth_free(posts->growth);
    g_hash_table_unref(posts->by_thread);
    jt_compiler_threads_free(posts->compilers);
    jt_peeker_free(posts->peeker);
    g_free(posts);
}

/* The JVM's totals are read once a sample, which is too seldom to say anything of the gaps between these looks. */
void jt_posts_look(JtPosts *posts)
{
    look(posts, (JtGrowthReading){.compile_time = NAN, .bailouts = NAN});
}

bool jt_posts_are_busy(const JtPosts *posts)
{
    return posts->is_busy;
}

bool jt_posts_gather_attempts(const JtPosts *posts)
{
    return posts->gathers_attempts;
}

/* An idle thread's faults are not read between samples, so those of compiles too short to be seen would add up. */
static void adopt_fresh_figures(JtPosts *posts, const GArray *fresh)
{
    for (guint i = 0; i < fresh->len; i++) {
        const JtThread *thread = &g_array_index(fresh, JtThread, i);
        const Post *post = post_of(posts, thread);
        JtThread *own = (JtThread *)jt_threads_find(posts->compilers->threads, thread->id);
        posts->needs_search |= !post;
        if (post && !post->is_busy && thread->stat.minor_faults >= own->stat.minor_faults)
            own->stat = thread->stat;
    }
}

void jt_posts_list_running(JtPosts *posts, GArray *running)
{
    g_array_set_size(running, 0);
    for (guint i = 0; i < posts->compilers->threads->len; i++) {
        const JtThread *thread = thread_at(posts, i);
        Post *post = post_of(posts, thread);
        if (!post || !post->is_busy)
            continue;
        name_task(posts, post);
        if (!post->method.name)
            continue;
        JtQueueEntry entry = entry_of(post, thread);
        g_array_append_val(running, entry);
    }
}

/* The running compiles count toward the next sightings too. */
static void restart_peaks(JtPosts *posts)
{
    for (guint i = 0; i < posts->compilers->threads->len; i++) {
        Post *post = post_of(posts, thread_at(posts, i));
        if (!post)
            continue;
        post->peak = fmax(post->growth, 0);
        posts->fresh.thread_peaks += post->peak;
    }
}

bool jt_posts_take(JtPosts *posts, const JtJvm *jvm, JtSightings *sightings)
{
    adopt_fresh_figures(posts, jvm->compilers->threads);
    jt_posts_look(posts);

    jt_sightings_hand_over(&posts->fresh, sightings);
    restart_peaks(posts);
    posts->gathers_attempts = jt_jvm_total_bailouts(jvm) - posts->bailouts >= MANY_BAILOUTS;
    posts->bailouts = jt_jvm_total_bailouts(jvm);

    jt_posts_list_running(posts, sightings->running);
    return g_hash_table_size(posts->by_thread) > 0;
}

/* One thread can end as another starts, which leaves their count the same. */
static void refresh_idle_threads(JtPosts *posts)
{
    posts->needs_search |= g_get_monotonic_time() - posts->searched_at >= UNPROMPTED_SEARCH_US;
    for (guint i = 0; i < posts->compilers->threads->len; i++) {
        JtThread *thread = thread_at(posts, i);
        const Post *post = post_of(posts, thread);
        if (!post || (!post->is_busy && !jt_process_thread_stat(&posts->process, thread->id, &thread->stat)))
            posts->needs_search = true;
    }
}

bool jt_posts_take_running(JtPosts *posts, const JtJvm *jvm, GArray *running)
{
    refresh_idle_threads(posts);
    if (!look_with_totals(posts, jvm))
        return false;
    g_array_set_size(posts->fresh.grown, 0);
    jt_posts_list_running(posts, running);
    return true;
}

bool jt_posts_find(const JtPosts *posts, pid_t thread, JtJavaThread *java, JtRunningTask *task)
{
    const Post *post = g_hash_table_lookup(posts->by_thread, GINT_TO_POINTER(thread));
    if (!post || !post->is_busy)
        return false;
    *java = post->java;
    *task = post->task;
    return true;
}
