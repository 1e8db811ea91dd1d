#include "plugins/guard/book.h"

#include "core/os/lock.h"
#include "plugins/guard/event_row.h"

typedef struct {
    JtGuardTotals totals;
    guint64 events;
    JtTable *pane;
    gint64 ended_at;
} Page;

struct JtGuardBook {
    gint64 (*clock)(void);
    GMutex mutex; /* guards the rest */
    GCond ending;
    GHashTable *pages; /* by the id in each */
    GQueue ended;      /* those of them whose JVM has, in that order */
    GQueue unwatched;  /* those with neither a beginning nor an end, the oldest first */
};

static void free_page(void *data)
{
    Page *page = data;
    jt_identity_clear(&page->totals.target);
    jt_table_unref(page->pane);
    g_free(page);
}

JtGuardBook *jt_guard_book_new(gint64 (*clock)(void))
{
    JtGuardBook *book = g_new0(JtGuardBook, 1);
    book->clock = clock;
    g_mutex_init(&book->mutex);
    g_cond_init(&book->ending);
    book->pages = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, free_page);
    return book;
}

void jt_guard_book_free(JtGuardBook *book)
{
    g_queue_clear(&book->ended);
    g_queue_clear(&book->unwatched);
    g_hash_table_unref(book->pages);
    g_cond_clear(&book->ending);
    g_mutex_clear(&book->mutex);
    g_free(book);
}

/* Makes it if it is new. */
static Page *page_of(JtGuardBook *book, const JtIdentity *target)
{
    Page *page = g_hash_table_lookup(book->pages, target->id);
    if (!page) {
        page = g_new0(Page, 1);
        jt_identity_copy(&page->totals.target, target);
        page->pane = jt_table_new(&jt_guard_schema);
        g_hash_table_insert(book->pages, page->totals.target.id, page);
        g_queue_push_tail(&book->unwatched, page);
    }
    return page;
}

static bool has_ended(const Page *page)
{
    return page->totals.counts[JT_GUARD_ENDED] > 0;
}

static bool is_watched(const Page *page)
{
    return page->totals.counts[JT_GUARD_GUARDING] > 0 && !has_ended(page);
}

/* Snapshots share the old table, so this makes a new one. */
static void add_row(Page *page, const JtGuardEvent *event)
{
    g_autoptr(JtTable) before = page->pane;
    g_autoptr(JtRow) row = jt_guard_row_new(event, page->events);
    page->pane = jt_table_new(&jt_guard_schema);
    jt_table_share(page->pane, row);
    for (guint i = 0; i < MIN(jt_table_length(before), JT_BOOK_EVENTS - 1); i++)
        jt_table_share(page->pane, jt_table_row(before, i));
    if (page->events > JT_BOOK_EVENTS)
        page->pane->partial =
            g_strdup_printf("the latest %d of %" G_GUINT64_FORMAT " events", JT_BOOK_EVENTS, page->events);
}

static void forget_old_pages(JtGuardBook *book)
{
    while (book->unwatched.length > JT_BOOK_UNWATCHED) {
        const Page *oldest = g_queue_pop_head(&book->unwatched);
        g_hash_table_remove(book->pages, oldest->totals.target.id);
    }
    while (!g_queue_is_empty(&book->ended)) {
        const Page *oldest = g_queue_peek_head(&book->ended);
        if (book->ended.length <= JT_BOOK_ENDED && book->clock() - oldest->ended_at <= JT_BOOK_ENDED_US)
            return;
        g_queue_pop_head(&book->ended);
        g_hash_table_remove(book->pages, oldest->totals.target.id);
    }
}

void jt_guard_book_add(JtGuardBook *book, const JtGuardEvent *event)
{
    JT_LOCK(&book->mutex);
    Page *page = page_of(book, event->target);
    if (event->kind == JT_GUARD_GUARDING || event->kind == JT_GUARD_ENDED)
        g_queue_remove(&book->unwatched, page);
    if (event->kind == JT_GUARD_ENDED && !has_ended(page)) {
        page->ended_at = book->clock();
        g_queue_push_tail(&book->ended, page);
        g_cond_broadcast(&book->ending);
    }
    page->totals.counts[event->kind]++;
    page->events++;
    add_row(page, event);
    forget_old_pages(book);
}

JtTable *jt_guard_book_read(JtGuardBook *book, const char *id)
{
    JT_LOCK(&book->mutex);
    const Page *page = g_hash_table_lookup(book->pages, id);
    return page ? jt_table_ref(page->pane) : NULL;
}

void jt_guard_book_await_end(JtGuardBook *book, const char *id, JtDeadline deadline)
{
    JT_LOCK(&book->mutex);
    for (;;) {
        const Page *page = g_hash_table_lookup(book->pages, id);
        if (!page || !is_watched(page) || !g_cond_wait_until(&book->ending, &book->mutex, deadline.at))
            return;
    }
}

static void clear_totals(void *totals)
{
    jt_identity_clear(&((JtGuardTotals *)totals)->target);
}

GArray *jt_guard_book_totals(JtGuardBook *book)
{
    GArray *all = g_array_new(FALSE, FALSE, sizeof(JtGuardTotals));
    g_array_set_clear_func(all, clear_totals);
    JT_LOCK(&book->mutex);
    forget_old_pages(book);
    GHashTableIter each;
    g_hash_table_iter_init(&each, book->pages);
    for (void *value = NULL; g_hash_table_iter_next(&each, NULL, &value);) {
        const Page *page = value;
        JtGuardTotals totals = page->totals;
        jt_identity_copy(&totals.target, &page->totals.target);
        g_array_append_val(all, totals);
    }
    return all;
}
