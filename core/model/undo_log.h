/* Changes that can still be undone, oldest first, each as the request that reverses it. The console's `u` and
 * `jittop ceiling undo` take the latest; whoever leaves runs them all. One thread uses a log at a time. */
#pragma once

#include "core/model/request.h"

typedef struct JtUndoLog JtUndoLog;

/* An entry keeps its address until it leaves the log. */
typedef struct {
    json_t *body; /* of the request; NULL for a change that its owner reverses without one */
    void *data;   /* whatever else the log's owner needs to know, or NULL */
} JtUndoEntry;

/* `free_data` may be NULL. */
JtUndoLog *jt_undo_log_new(GDestroyNotify free_data);
/* It undoes nothing. */
void jt_undo_log_free(JtUndoLog *log);

/* Takes over `body` and `data`. */
void jt_undo_log_add(JtUndoLog *log, json_t *body, void *data);
/* Frees an entry. Nothing happens if it is NULL. */
void jt_undo_log_remove(JtUndoLog *log, const JtUndoEntry *entry);

guint jt_undo_log_length(const JtUndoLog *log);
const JtUndoEntry *jt_undo_log_at(const JtUndoLog *log, guint index);
/* NULL if the log is empty. */
const JtUndoEntry *jt_undo_log_last(const JtUndoLog *log);
/* The latest entry with an equal body, or NULL. */
const JtUndoEntry *jt_undo_log_find(const JtUndoLog *log, const json_t *body);

/* A switch, such as a trace, is one action on one target. It needs one undo, however often it was switched on. */

/* Takes over `undo`, addresses it to the target of `request`, and puts it in the place of that switch's earlier one. */
void jt_undo_log_add_switch(JtUndoLog *log, const JtRequest *request, json_t *undo);
void jt_undo_log_remove_switch(JtUndoLog *log, const JtRequest *request);

/* Empties the log, oldest first, and gives `send` each body as a real request from JT_FROM_CLEANUP, which lasts for
 * that call. So each is tried once, whatever comes of it or of those before it. */
void jt_undo_log_run(JtUndoLog *log, void (*send)(const JtRequest *undo, void *context), void *context);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(JtUndoLog, jt_undo_log_free)
