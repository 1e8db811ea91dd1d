/* What the commands that change a target share. For them, the command line is the confirmation. */
#pragma once

#include "core/target/target.h"
#include "tui/cli/app.h"

typedef struct {
    JtSnapshot *snapshot;
    const JtTable *pane;
} JtReadBack;

typedef struct {
    const char *pane;
    json_t *request; /* NULL to read only, or to undo */
    bool undo;       /* the journal's latest change */
    bool dry_run;
    bool journalled; /* `jittop ceiling undo` can reverse it */
} JtOrder;

/* Carries out an order on the one target that `name` matches, says what it did, and reads its pane. */
bool jt_change_and_read(const JtApp *app, const char *name, JtOrder order, JtReadBack *result, GError **error);

bool jt_read_back_print(const JtApp *app, const JtReadBack *result, GError **error);
void jt_read_back_clear(JtReadBack *result);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(JtReadBack, jt_read_back_clear)
