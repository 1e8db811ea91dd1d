/* Tells ThreadSanitizer what happens inside GLib, which is not instrumented and locks with futexes that it cannot see.
 * A build under ThreadSanitizer links this in front of GLib. Each function calls GLib's own, and declares its effect.
 *
 * A lock, queue or reference count that is missing here shows as a race between accesses that it orders. */
#include <dlfcn.h>
#include <glib.h>
#include <stdbool.h>

/* ThreadSanitizer's interface. Not every compiler ships the header. */
void __tsan_acquire(void *address);
void __tsan_release(void *address);
void __tsan_read1(void *address);
void __tsan_write1(void *address);
void __tsan_mutex_pre_lock(void *mutex, unsigned flags);
void __tsan_mutex_post_lock(void *mutex, unsigned flags, int recursion);
int __tsan_mutex_pre_unlock(void *mutex, unsigned flags);
void __tsan_mutex_post_unlock(void *mutex, unsigned flags);
void __tsan_mutex_destroy(void *mutex, unsigned flags);
void AnnotateIgnoreWritesBegin(const char *file, int line);
void AnnotateIgnoreWritesEnd(const char *file, int line);

/* GLib's function of this name. The atomics are relaxed, so that they order nothing. */
#define REAL(name)                                                                                                     \
    ({                                                                                                                 \
        static void *cached;                                                                                           \
        (__typeof__(name) *)find_in_glib(#name, &cached);                                                              \
    })

static void *find_in_glib(const char *name, void **cached)
{
    void *function = __atomic_load_n(cached, __ATOMIC_RELAXED);
    if (!function) {
        function = dlsym(RTLD_NEXT, name);
        __atomic_store_n(cached, function, __ATOMIC_RELAXED);
    }
    return function;
}

static void end_unchecked(G_GNUC_UNUSED const bool *scope)
{
    AnnotateIgnoreWritesEnd(__FILE__, __LINE__);
}

/* This thread's reads and writes go unchecked to the end of the scope. Only for memory that GLib itself guards. */
#define UNCHECKED                                                                                                      \
    AnnotateIgnoreWritesBegin(__FILE__, __LINE__);                                                                     \
    G_GNUC_UNUSED __attribute__((cleanup(end_unchecked))) const bool scope = true

/* Mutexes and conditions. */

void g_mutex_lock(GMutex *mutex)
{
    __tsan_mutex_pre_lock(mutex, 0);
    REAL(g_mutex_lock)(mutex);
    __tsan_mutex_post_lock(mutex, 0, 0);
}

void g_mutex_unlock(GMutex *mutex)
{
    __tsan_mutex_pre_unlock(mutex, 0);
    REAL(g_mutex_unlock)(mutex);
    __tsan_mutex_post_unlock(mutex, 0);
}

void g_mutex_clear(GMutex *mutex)
{
    __tsan_mutex_destroy(mutex, 0);
    REAL(g_mutex_clear)(mutex);
}

static void begin_wait(GMutex *mutex)
{
    __tsan_mutex_pre_unlock(mutex, 0);
    __tsan_mutex_post_unlock(mutex, 0);
}

static void end_wait(GMutex *mutex)
{
    __tsan_mutex_pre_lock(mutex, 0);
    __tsan_mutex_post_lock(mutex, 0, 0);
}

void g_cond_wait(GCond *cond, GMutex *mutex)
{
    begin_wait(mutex);
    REAL(g_cond_wait)(cond, mutex);
    end_wait(mutex);
}

gboolean g_cond_wait_until(GCond *cond, GMutex *mutex, gint64 end_time)
{
    begin_wait(mutex);
    gboolean signalled = REAL(g_cond_wait_until)(cond, mutex, end_time);
    end_wait(mutex);
    return signalled;
}

/* Queues: what was done before a push comes before what is done after the pop. */

void g_async_queue_push(GAsyncQueue *queue, void *item)
{
    UNCHECKED;
    __tsan_release(queue);
    REAL(g_async_queue_push)(queue, item);
}

static void *received(GAsyncQueue *queue, void *item)
{
    if (item)
        __tsan_acquire(queue);
    return item;
}

void *g_async_queue_pop(GAsyncQueue *queue)
{
    UNCHECKED;
    return received(queue, REAL(g_async_queue_pop)(queue));
}

void *g_async_queue_try_pop(GAsyncQueue *queue)
{
    UNCHECKED;
    return received(queue, REAL(g_async_queue_try_pop)(queue));
}

void *g_async_queue_timeout_pop(GAsyncQueue *queue, guint64 timeout)
{
    UNCHECKED;
    return received(queue, REAL(g_async_queue_timeout_pop)(queue, timeout));
}

/* Pools of one thread at a time: a push comes before its task, and a task before the next and before the pool's end. */

typedef struct {
    GFunc run;
    void *owner;
} Worker;

static void run_task(void *task, void *data)
{
    Worker *worker = data;
    __tsan_acquire(worker);
    worker->run(task, worker->owner);
    __tsan_release(worker);
}

GThreadPool *g_thread_pool_new(GFunc run, void *owner, int threads, gboolean exclusive, GError **error)
{
    UNCHECKED;
    Worker *worker = g_new(Worker, 1);
    *worker = (Worker){.run = run, .owner = owner};
    return REAL(g_thread_pool_new)(run_task, worker, threads, exclusive, error);
}

gboolean g_thread_pool_push(GThreadPool *pool, void *task, GError **error)
{
    UNCHECKED;
    __tsan_release(pool->user_data);
    return REAL(g_thread_pool_push)(pool, task, error);
}

/* Only for a caller that waits. */
void g_thread_pool_free(GThreadPool *pool, gboolean immediate, gboolean wait)
{
    UNCHECKED;
    Worker *worker = pool->user_data;
    REAL(g_thread_pool_free)(pool, immediate, wait);
    __tsan_acquire(worker);
    g_free(worker);
}

/* Reference counts: what each owner did comes before the last one's freeing. GLib does not say which owner is the last,
 * so the references beyond the first are counted here too, under a lock that ThreadSanitizer does not see. */

static GMutex counts_mutex;
static GHashTable *counts;

/* Returns the new number of further references, which is -1 once the first has gone too. Hold `counts_mutex`. */
static int count_references(void *object, int change)
{
    UNCHECKED;
    if (!counts)
        counts = g_hash_table_new(NULL, NULL);
    int count = GPOINTER_TO_INT(REAL(g_hash_table_lookup)(counts, object)) + change;
    if (count > 0)
        REAL(g_hash_table_insert)(counts, object, GINT_TO_POINTER(count));
    else
        REAL(g_hash_table_remove)(counts, object);
    return count;
}

static void note_reference(void *object)
{
    REAL(g_mutex_lock)(&counts_mutex);
    count_references(object, 1);
    REAL(g_mutex_unlock)(&counts_mutex);
}

/* Only the last owner runs destructors, which may wait for other threads, so only it lets go outside the lock. */
#define DROP_REFERENCE(object, call)                                                                                   \
    do {                                                                                                               \
        REAL(g_mutex_lock)(&counts_mutex);                                                                             \
        bool last = count_references(object, -1) < 0;                                                                  \
        if (!last) {                                                                                                   \
            __tsan_release(object);                                                                                    \
            call;                                                                                                      \
        }                                                                                                              \
        REAL(g_mutex_unlock)(&counts_mutex);                                                                           \
        if (last) {                                                                                                    \
            __tsan_acquire(object);                                                                                    \
            call;                                                                                                      \
        }                                                                                                              \
    } while (0)

void *(g_atomic_rc_box_acquire)(void *box)
{
    note_reference(box);
    return REAL(g_atomic_rc_box_acquire)(box);
}

void g_atomic_rc_box_release_full(void *box, GDestroyNotify clear)
{
    DROP_REFERENCE(box, REAL(g_atomic_rc_box_release_full)(box, clear));
}

#define COUNTED(Type, prefix)                                                                                          \
    Type *prefix##_ref(Type *object)                                                                                   \
    {                                                                                                                  \
        note_reference(object);                                                                                        \
        return REAL(prefix##_ref)(object);                                                                             \
    }                                                                                                                  \
    void prefix##_unref(Type *object)                                                                                  \
    {                                                                                                                  \
        DROP_REFERENCE(object, REAL(prefix##_unref)(object));                                                          \
    }

COUNTED(GArray, g_array)
COUNTED(GHashTable, g_hash_table)
COUNTED(GPtrArray, g_ptr_array)

/* Containers have no lock, and GLib's accesses to them are unseen. So each use counts as one of their first byte or,
 * for an array, of the length that its users read. */

#define ACCESSES(access, address, Result, name, parameters, arguments)                                                 \
    Result(name) parameters                                                                                            \
    {                                                                                                                  \
        __tsan_##access##1((void *)(address));                                                                         \
        return REAL(name) arguments;                                                                                   \
    }

/* clang-format off */
ACCESSES(read, table, void *, g_hash_table_lookup, (GHashTable *table, const void *key), (table, key))
ACCESSES(read, table, gboolean, g_hash_table_contains, (GHashTable *table, const void *key), (table, key))
ACCESSES(read, table, guint, g_hash_table_size, (GHashTable *table), (table))
ACCESSES(read, table, void, g_hash_table_iter_init, (GHashTableIter *iter, GHashTable *table), (iter, table))
ACCESSES(write, table, gboolean, g_hash_table_add, (GHashTable *table, void *key), (table, key))
ACCESSES(write, table, gboolean, g_hash_table_insert, (GHashTable *table, void *key, void *value), (table, key, value))
ACCESSES(write, table, gboolean, g_hash_table_replace, (GHashTable *table, void *key, void *value), (table, key, value))
ACCESSES(write, table, gboolean, g_hash_table_remove, (GHashTable *table, const void *key), (table, key))
ACCESSES(write, table, void, g_hash_table_remove_all, (GHashTable *table), (table))
ACCESSES(write, &array->len, void, g_ptr_array_add, (GPtrArray *array, void *item), (array, item))
ACCESSES(write, &array->len, void, g_ptr_array_insert, (GPtrArray *array, int at, void *item), (array, at, item))
ACCESSES(write, &array->len, gboolean, g_ptr_array_remove, (GPtrArray *array, void *item), (array, item))
ACCESSES(write, &array->len, void *, g_ptr_array_remove_index, (GPtrArray *array, guint at), (array, at))
ACCESSES(write, &array->len, void *, g_ptr_array_steal_index, (GPtrArray *array, guint at), (array, at))
ACCESSES(write, &array->len, void, g_ptr_array_set_size, (GPtrArray *array, int length), (array, length))
ACCESSES(write, &array->len, void, g_ptr_array_sort, (GPtrArray *array, GCompareFunc compare), (array, compare))
ACCESSES(write, &array->len, GArray *, g_array_append_vals, (GArray *array, const void *items, guint count),
         (array, items, count))
ACCESSES(write, &array->len, GArray *, g_array_remove_index, (GArray *array, guint at), (array, at))
ACCESSES(write, &array->len, GArray *, g_array_set_size, (GArray *array, guint length), (array, length))
ACCESSES(read, queue, gboolean, g_queue_is_empty, (GQueue *queue), (queue))
ACCESSES(read, queue, void *, g_queue_peek_head, (GQueue *queue), (queue))
ACCESSES(write, queue, void, g_queue_push_tail, (GQueue *queue, void *item), (queue, item))
ACCESSES(write, queue, void *, g_queue_pop_head, (GQueue *queue), (queue))
ACCESSES(write, queue, gboolean, g_queue_remove, (GQueue *queue, const void *item), (queue, item))
/* clang-format on */

/* These keep tables or answers for the whole process, under GLib's own locks. */

#define GUARDS_ITSELF(Result, name, parameters, arguments)                                                             \
    Result(name) parameters                                                                                            \
    {                                                                                                                  \
        UNCHECKED;                                                                                                     \
        return REAL(name) arguments;                                                                                   \
    }

/* clang-format off */
GUARDS_ITSELF(GQuark, g_quark_from_static_string, (const char *text), (text))
GUARDS_ITSELF(const char *, g_strerror, (int number), (number))
GUARDS_ITSELF(const char *, g_get_host_name, (void), ())
GUARDS_ITSELF(char *, g_ref_string_new_intern, (const char *text), (text))
GUARDS_ITSELF(void, g_ref_string_release, (char *text), (text))
/* clang-format on */

/* Every GError takes a lock that GLib makes on first use, and publishes unseen. So make it before there are threads. */
static __attribute__((constructor)) void make_error_lock(void)
{
    g_error_free(g_error_new_literal(G_FILE_ERROR, 0, "first"));
}
