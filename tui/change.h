/* What the commands that change a target share. For them, the command line is the confirmation. */
#pragma once

#include "core/poll/target.h"
#include "tui/app.h"

typedef struct {
    JtSnapshot *snapshot;
    const JtTable *pane;
} JtReadBack;

/* Runs a request, which may be NULL, on the one target that `name` matches, says what it did, and reads a pane. */
bool jt_change_and_read(const JtApp *app, const char *name, json_t *request, bool dry_run, const char *pane,
                        JtReadBack *result, GError **error);

bool jt_read_back_print(const JtApp *app, const JtReadBack *result, GError **error);
void jt_read_back_clear(JtReadBack *result);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(JtReadBack, jt_read_back_clear)
