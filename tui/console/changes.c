#include "tui/console/changes.h"

#include "core/model/text.h"
#include "core/store/config.h"
#include "tui/console/dialog.h"
#include "tui/console/replay.h"

const JtControl *jt_changes_control(const JtConsole *console, JtIntent intent)
{
    JtScene scene = jt_console_scene(console, console->shown[console->half]);
    if (jt_limits_threshold_of(console->settings, scene.row, &(JtThreshold){0}))
        return NULL;
    for (int i = 0; scene.snapshot && scene.pane && i < console->pane_count; i++) {
        const JtControl *control = console->settings->plugins[i]->control;
        if (control && control->applies(&scene, intent))
            return control;
    }
    return NULL;
}

/* Takes over the request. */
static void check_request(JtConsole *console, JtMember *member, json_t *request, bool undoing)
{
    jt_dialog_open(console, JT_DIALOG_CHECKING, g_strdup("Checking with the target..."), NULL);
    jt_member_hold(&console->dialog.member, member);
    json_object_set_new(request, "target", json_string(member->snapshot->identity.id));
    console->dialog.request = request;
    console->dialog.undoing = undoing;
    JtRequest dry_run = jt_request_issue(request, JT_DRY_RUN, JT_FROM_KEY);
    console->dialog.ticket = dry_run.ticket;
    jt_watch_request(member->watch, &dry_run);
}

static void set_threshold(JtConsole *console, const JtThreshold *threshold, bool undoing)
{
    JtThresholds *thresholds = console->settings->thresholds;
    const char *title = threshold->schema->columns[threshold->column].title;
    JtUndo undo = {.threshold = jt_thresholds_get(thresholds, threshold->schema, threshold->column)};
    if (!undoing)
        g_array_append_val(console->undo, undo);
    jt_thresholds_set(thresholds, threshold);
    jt_limits_table_clear(&console->limits);
    g_autoptr(GError) error = NULL;
    if (!jt_config_keep_threshold(threshold, &error))
        jt_console_say(console, JT_STYLE_BAD, "The threshold holds for this run only: %s", error->message);
    else if (isnan(threshold->level))
        jt_console_say(console, JT_STYLE_GOOD, "No threshold on %s.", title);
    else
        jt_console_say(console, JT_STYLE_GOOD, "Threshold on %s: %s. Rows past it are marked !%s.", title,
                       jt_threshold_format(threshold).text,
                       jt_replay_timeline(console) ? "; a replay shows the alerts of its time" : " and raise an alert");
}

/* The one that the selected row stands for, or else the sort column's. */
static JtThreshold selected_threshold(const JtConsole *console)
{
    const JtView *view = jt_console_view(console);
    JtThreshold listed;
    return jt_limits_threshold_of(console->settings, jt_view_row(view), &listed)
               ? listed
               : jt_thresholds_get(console->settings->thresholds, view->schema, view->sort);
}

static void adjust_threshold(JtConsole *console, JtIntent intent)
{
    JtThreshold threshold = selected_threshold(console);
    if (isnan(threshold.level)) {
        jt_console_say(
            console, JT_STYLE_PLAIN, "This row has no ceiling (%s sets one), and the sort column no threshold (%s).",
            jt_keys_first(console->keys, JT_DO_CEILING).text, jt_keys_first(console->keys, JT_DO_THRESHOLD).text);
        return;
    }
    JtUnit unit = threshold.schema->columns[threshold.column].unit;
    threshold.level =
        intent == JT_INTENT_REMOVE ? NAN : jt_step(unit, threshold.level, intent == JT_INTENT_RAISE ? 1 : -1);
    set_threshold(console, &threshold, false);
}

static const char *obstacle(const JtConsole *console)
{
    if (console->settings->readonly)
        return "--readonly forbids changes.";
    if (console->member->snapshot->state == JT_TARGET_GONE)
        return "The target has ended.";
    return console->member->snapshot->state == JT_TARGET_FILE
               ? "This is a file or a recording, and only a running target can be changed."
               : NULL;
}

void jt_changes_begin(JtConsole *console, JtIntent intent)
{
    const JtControl *control = jt_changes_control(console, intent);
    JtScene scene = jt_console_scene(console, console->shown[console->half]);
    if (!control && intent != JT_INTENT_SET && intent != JT_INTENT_EXCLUDE) {
        adjust_threshold(console, intent);
    } else if (intent == JT_INTENT_SET && jt_limits_threshold_of(console->settings, scene.row, &(JtThreshold){0})) {
        jt_changes_ask_threshold(console);
    } else if (!control || obstacle(console)) {
        jt_console_say(console, JT_STYLE_BAD, "%s",
                       control ? obstacle(console) : "Select a row that names a method or has a knob.");
    } else if (intent == JT_INTENT_SET) {
        char *suggestion = NULL;
        char *question = control->question(&scene, &suggestion);
        jt_dialog_open(console, JT_DIALOG_CONTROL, question, suggestion);
        console->dialog.control = control;
    } else {
        g_autoptr(GError) error = NULL;
        json_t *request = control->request(&scene, intent, NULL, &error);
        if (request)
            check_request(console, console->member, request, false);
        else
            jt_console_say(console, JT_STYLE_BAD, "%s", error->message);
    }
}

void jt_changes_ask_exact(JtConsole *console)
{
    const char *action = console->settings->plugins[console->shown[console->half]]->exact_action;
    if (!action || !console->member)
        jt_console_say(console, JT_STYLE_PLAIN, "This pane has nothing more exact to fetch.");
    else if (obstacle(console))
        jt_console_say(console, JT_STYLE_BAD, "%s", obstacle(console));
    else
        check_request(console, console->member, jt_request_new(action, json_object()), false);
}

void jt_changes_ask_threshold(JtConsole *console)
{
    const JtView *view = jt_console_view(console);
    JtThreshold threshold = selected_threshold(console);
    const JtColumn *column = threshold.column == JT_UNSORTED ? NULL : &threshold.schema->columns[threshold.column];
    if (!column || !jt_unit_is_quantity(column->unit)) {
        jt_console_say(
            console, JT_STYLE_BAD, "A threshold is on the sort column; sort by a column of numbers first (%s %s).",
            jt_keys_first(console->keys, JT_DO_SORT_LEFT).text, jt_keys_first(console->keys, JT_DO_SORT_RIGHT).text);
        return;
    }
    const JtRow *row = jt_view_row(view);
    if (isnan(threshold.level) && row && row->cells[view->sort].number > 0) {
        threshold.below = column->low_is_bad;
        threshold.level = jt_step(column->unit, row->cells[view->sort].number, threshold.below ? 1 : -1);
    }
    jt_dialog_open(
        console, JT_DIALOG_THRESHOLD,
        g_strdup_printf(
            "Alert threshold on %s of %s\nA value marks the rows %s, and off removes it. The target is not changed.",
            column->title, threshold.schema->id,
            column->low_is_bad ? "under it, >value those over it" : "over it, <value those under it"),
        isnan(threshold.level) ? NULL : g_strdup(jt_threshold_format(&threshold).text));
    console->dialog.threshold = threshold;
}

bool jt_changes_submit(JtConsole *console, const char *answer, GError **error)
{
    const JtDialog *dialog = &console->dialog;
    if (dialog->kind == JT_DIALOG_THRESHOLD) {
        JtThreshold threshold = dialog->threshold;
        if (!jt_threshold_parse(&threshold, answer, error))
            return false;
        jt_dialog_close(console);
        set_threshold(console, &threshold, false);
        return true;
    }
    JtScene scene = {dialog->member->snapshot, jt_member_history(dialog->member), dialog->pane, dialog->row};
    json_t *request = dialog->control->request(&scene, JT_INTENT_SET, answer, error);
    if (request)
        check_request(console, dialog->member, request, false);
    return request != NULL;
}

void jt_changes_confirm(JtConsole *console)
{
    JtDialog *dialog = &console->dialog;
    /* Someone who knows the keys may type ahead; the guards still run, and a refusal still stops it. */
    dialog->confirmed_early = dialog->kind == JT_DIALOG_CHECKING || dialog->kind == JT_DIALOG_WAITING;
    if (dialog->confirmed_early)
        return;
    jt_member_hold(&console->changed, dialog->member);
    JtRequest request = jt_request_issue(dialog->request, JT_FOR_REAL, JT_FROM_KEY);
    jt_watch_request(dialog->member->watch, &request);
    JtPendingChange pending = {json_incref(dialog->request), dialog->undoing, request.ticket};
    g_array_append_val(console->applying, pending);
    jt_dialog_close(console);
    jt_console_say(console, JT_STYLE_PLAIN, "Applying...");
}

void jt_changes_take_offer(JtConsole *console)
{
    check_request(console, console->dialog.member, json_incref(console->dialog.request), false);
}

void jt_changes_undo(JtConsole *console)
{
    if (console->applying->len > 0) {
        jt_dialog_open(console, JT_DIALOG_WAITING, g_strdup("Waiting for the last change to be done..."), NULL);
        return;
    }
    if (console->undo->len == 0) {
        jt_console_say(console, JT_STYLE_PLAIN, "Nothing to undo.");
        return;
    }
    const JtUndo *undo = &g_array_index(console->undo, JtUndo, console->undo->len - 1);
    if (undo->request) {
        check_request(console, undo->member, json_incref(undo->request), true);
        return;
    }
    set_threshold(console, &undo->threshold, true);
    g_array_set_size(console->undo, console->undo->len - 1);
}

/* A threshold may have been set since the undo was asked for, so it need not be the last. */
static void forget_undo(JtConsole *console, const json_t *request)
{
    for (guint i = console->undo->len; i-- > 0;) {
        if (g_array_index(console->undo, JtUndo, i).request == request) {
            g_array_remove_index(console->undo, i);
            return;
        }
    }
}

static void ask_to_confirm(JtConsole *console, const JtOutcome *outcome)
{
    JtDialog *dialog = &console->dialog;
    g_autofree char *who = jt_identity_describe(&dialog->member->snapshot->identity);
    g_free(dialog->question);
    dialog->question = g_strdup_printf("%s %s: %s?", dialog->undoing ? "Undo in" : "In", who, outcome->summary);
    g_autoptr(GString) notes = g_string_new(NULL);
    for (guint i = 0; outcome->notes && i < outcome->notes->len; i++)
        g_string_append_printf(notes, "%s%s", i ? "\n" : "", (const char *)outcome->notes->pdata[i]);
    dialog->notes = g_strdup(notes->str);
    dialog->kind = JT_DIALOG_CONFIRM;
    if (dialog->confirmed_early)
        jt_changes_confirm(console);
}

static void take_dry_run(JtConsole *console, JtMember *member, const JtReceipt *receipt)
{
    JtDialog *dialog = &console->dialog;
    if (dialog->kind != JT_DIALOG_CHECKING || dialog->member != member || dialog->ticket != receipt->request.ticket)
        return; /* it was cancelled */
    if (!receipt->error) {
        ask_to_confirm(console, &receipt->outcome);
    } else if (receipt->outcome.offer) {
        dialog->kind = JT_DIALOG_OFFER;
        g_clear_pointer(&dialog->question, g_free);
        dialog->problem = g_strconcat("Refused: ", receipt->error->message, NULL);
        json_decref(dialog->request);
        dialog->request = json_incref(receipt->outcome.offer);
    } else {
        if (dialog->undoing && !jt_error_is(receipt->error, JT_ERROR_TIMEOUT)) /* or it would bar the earlier ones */
            forget_undo(console, dialog->request);
        jt_dialog_close(console);
        jt_console_say(console, JT_STYLE_BAD, "Refused: %s", receipt->error->message);
    }
}

/* Returns whether the answer is to an undo. That stays on the list if the target did not answer in time. */
static bool end_pending_change(JtConsole *console, const JtReceipt *receipt)
{
    for (guint i = 0; i < console->applying->len; i++) {
        JtPendingChange pending = g_array_index(console->applying, JtPendingChange, i);
        if (pending.ticket != receipt->request.ticket)
            continue;
        if (pending.undoing && !jt_error_is(receipt->error, JT_ERROR_TIMEOUT))
            forget_undo(console, pending.request);
        g_array_remove_index(console->applying, i);
        return pending.undoing;
    }
    return false; /* the trace of --trace, which no key asked for */
}

/* If the change failed, an undo that waited for it would reverse the one before. */
static void resume_undo(JtConsole *console, const JtReceipt *receipt)
{
    if (console->dialog.kind != JT_DIALOG_WAITING || (console->applying->len > 0 && !receipt->error))
        return;
    bool confirmed = console->dialog.confirmed_early;
    jt_dialog_close(console);
    if (receipt->error)
        return;
    jt_changes_undo(console);
    console->dialog.confirmed_early = confirmed && console->dialog.kind == JT_DIALOG_CHECKING;
}

static void take_result(JtConsole *console, JtMember *member, const JtReceipt *receipt)
{
    bool undoing = end_pending_change(console, receipt);
    console->changed_at = receipt->time;
    if (receipt->error) {
        jt_console_say(console, JT_STYLE_BAD, "Failed: %s", receipt->error->message);
        return;
    }
    if (!undoing && receipt->outcome.undo && member) {
        JtUndo undo = {.request = json_incref(receipt->outcome.undo)};
        jt_member_hold(&undo.member, member);
        g_array_append_val(console->undo, undo);
    }
    console->hint = NULL;
    console->paused = false;
    jt_console_say(console, JT_STYLE_GOOD, "Done: %s.", receipt->outcome.summary);
}

void jt_changes_take_answers(JtConsole *console)
{
    for (guint i = 0; i < console->fleet->watches->len; i++) {
        for (JtReceipt *receipt = NULL; (receipt = jt_watch_take_receipt(console->fleet->watches->pdata[i]));
             jt_receipt_free(receipt)) {
            JtMember *member = g_hash_table_lookup(console->fleet->by_id, jt_request_target(&receipt->request));
            if (receipt->request.mode == JT_DRY_RUN) {
                take_dry_run(console, member, receipt);
            } else {
                take_result(console, member, receipt);
                resume_undo(console, receipt);
            }
        }
    }
}
