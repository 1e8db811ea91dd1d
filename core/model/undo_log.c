#include "core/model/undo_log.h"

typedef struct {
    JtUndoEntry undo;
    /* Of the request that turned a switch on; NULL for other changes. */
    char *action;
    char *target;
} Entry;

struct JtUndoLog {
    GPtrArray *entries;
    GDestroyNotify free_data;
};

static void free_entry(const JtUndoLog *log, Entry *entry)
{
    if (entry->undo.data && log->free_data)
        log->free_data(entry->undo.data);
    json_decref(entry->undo.body);
    g_free(entry->action);
    g_free(entry->target);
    g_free(entry);
}

JtUndoLog *jt_undo_log_new(GDestroyNotify free_data)
{
    JtUndoLog *log = g_new(JtUndoLog, 1);
    *log = (JtUndoLog){.entries = g_ptr_array_new(), .free_data = free_data};
    return log;
}

void jt_undo_log_free(JtUndoLog *log)
{
    for (guint i = 0; i < log->entries->len; i++)
        free_entry(log, log->entries->pdata[i]);
    g_ptr_array_unref(log->entries);
    g_free(log);
}

static Entry *append_entry(JtUndoLog *log)
{
    Entry *entry = g_new0(Entry, 1);
    g_ptr_array_add(log->entries, entry);
    return entry;
}

void jt_undo_log_add(JtUndoLog *log, json_t *body, void *data)
{
    append_entry(log)->undo = (JtUndoEntry){.body = body, .data = data};
}

void jt_undo_log_remove(JtUndoLog *log, const JtUndoEntry *entry)
{
    guint index = 0;
    if (g_ptr_array_find(log->entries, entry, &index))
        free_entry(log, g_ptr_array_steal_index(log->entries, index));
}

guint jt_undo_log_length(const JtUndoLog *log)
{
    return log->entries->len;
}

const JtUndoEntry *jt_undo_log_at(const JtUndoLog *log, guint index)
{
    const Entry *entry = log->entries->pdata[index];
    return &entry->undo;
}

const JtUndoEntry *jt_undo_log_last(const JtUndoLog *log)
{
    if (log->entries->len == 0)
        return NULL;
    return jt_undo_log_at(log, log->entries->len - 1);
}

const JtUndoEntry *jt_undo_log_find(const JtUndoLog *log, const json_t *body)
{
    for (guint i = log->entries->len; i-- > 0;) {
        const JtUndoEntry *entry = jt_undo_log_at(log, i);
        if (json_equal(entry->body, body))
            return entry;
    }
    return NULL;
}

static Entry *find_switch(const JtUndoLog *log, const JtRequest *request)
{
    for (guint i = 0; i < log->entries->len; i++) {
        Entry *entry = log->entries->pdata[i];
        bool same_action = entry->action && g_strcmp0(entry->action, jt_request_action(request)) == 0;
        if (same_action && g_strcmp0(entry->target, jt_request_target(request)) == 0)
            return entry;
    }
    return NULL;
}

void jt_undo_log_add_switch(JtUndoLog *log, const JtRequest *request, json_t *undo)
{
    Entry *entry = find_switch(log, request);
    if (!entry) {
        entry = append_entry(log);
        entry->action = g_strdup(jt_request_action(request));
        entry->target = g_strdup(jt_request_target(request));
    }
    if (entry->target)
        json_object_set_new(undo, "target", json_string(entry->target));
    json_decref(entry->undo.body);
    entry->undo.body = undo;
}

void jt_undo_log_remove_switch(JtUndoLog *log, const JtRequest *request)
{
    const Entry *entry = find_switch(log, request);
    if (entry)
        jt_undo_log_remove(log, &entry->undo);
}

void jt_undo_log_run(JtUndoLog *log, void (*send)(const JtRequest *undo, void *context), void *context)
{
    while (log->entries->len > 0) {
        Entry *entry = g_ptr_array_steal_index(log->entries, 0);
        if (entry->undo.body) {
            JtRequest undo = jt_request_issue(entry->undo.body, JT_FOR_REAL, JT_FROM_CLEANUP);
            send(&undo, context);
        }
        free_entry(log, entry);
    }
}
