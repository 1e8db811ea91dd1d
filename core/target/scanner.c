#include "core/target/scanner.h"

#include "core/target/discovery.h"

#include <sys/eventfd.h>

#define SCAN_EVERY_US ((guint64)2 * G_USEC_PER_SEC)

struct JtScanner {
    const JtSettings *settings;
    int wake;
    GAsyncQueue *found;
    GAsyncQueue *stop;
    atomic_bool scanned;
    atomic_uint left_out;
    GThread *thread;
};

static void *work(void *data)
{
    JtScanner *scanner = data;
    g_autoptr(JtDiscovery) discovery = jt_discovery_new(scanner->settings);
    do {
        g_autoptr(GPtrArray) targets = jt_discovery_scan(discovery);
        guint left_out = jt_discovery_left_out(discovery);
        bool news = targets->len > 0 || !scanner->scanned || left_out != scanner->left_out;
        scanner->left_out = left_out;
        while (targets->len)
            g_async_queue_push(scanner->found, g_ptr_array_steal_index(targets, 0));
        scanner->scanned = true;
        if (news)
            eventfd_write(scanner->wake, 1);
    } while (!g_async_queue_timeout_pop(scanner->stop, SCAN_EVERY_US));
    return NULL;
}

JtScanner *jt_scanner_new(const JtSettings *settings, int wake)
{
    JtScanner *scanner = g_new0(JtScanner, 1);
    scanner->settings = settings;
    scanner->wake = wake;
    scanner->found = g_async_queue_new_full((GDestroyNotify)jt_target_free);
    scanner->stop = g_async_queue_new();
    scanner->thread = g_thread_new("scanner", work, scanner);
    return scanner;
}

void jt_scanner_free(JtScanner *scanner)
{
    g_async_queue_push(scanner->stop, scanner);
    g_thread_join(scanner->thread);
    g_async_queue_unref(scanner->found);
    g_async_queue_unref(scanner->stop);
    g_free(scanner);
}

JtTarget *jt_scanner_take(JtScanner *scanner)
{
    return g_async_queue_try_pop(scanner->found);
}

guint jt_scanner_left_out(const JtScanner *scanner)
{
    return scanner->left_out;
}

bool jt_scanner_has_scanned(const JtScanner *scanner)
{
    return scanner->scanned;
}
