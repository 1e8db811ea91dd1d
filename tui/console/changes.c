#include "tui/console/changes.h"

#include "core/model/undo_log.h"
#include "tui/console/threshold_editor.h"

typedef enum { TO_CHANGE, TO_UNDO, TO_STOP } Purpose;

/* A request of the console's own. */
typedef struct {
    json_t *body;
    Purpose purpose;
    JtTicket ticket; /* of its latest sending */
} Change;

/* What the open dialog is about. It keeps the row that it was opened on, whatever the table does meanwhile. */
typedef struct {
    const JtControl *control;
    JtTable *pane;
    JtRow *row;
    JtThreshold threshold;
    Change change;
    bool confirmed_early; /* `y` came while the dry run was under way */
    json_t *forced;       /* the request that would do all of the change, or NULL */
} Draft;

/* The data of an entry in the undo log. */
typedef struct {
    JtMember *member;      /* where the entry's request goes; held */
    JtThreshold threshold; /* for an entry with no request: how it was before */
} Undo;

struct JtChanges {
    const JtFocus *focus;
    const JtKeys *keys;
    JtDialog *dialog;
    JtStatusLine *status;

    Draft draft;
    GArray *pending; /* of Change: confirmed, and not yet answered */
    JtUndoLog *undo_log;
    bool stopped_last; /* the latest change was a stop, and `u` has yet to say that it cannot reverse that */
    JtMember *latest_target;
    gint64 latest_done_at;
};

static void clear_change(void *data)
{
    Change *change = data;
    json_decref(change->body);
}

static void free_undo(void *data)
{
    Undo *undo = data;
    jt_member_hold(&undo->member, NULL);
    g_free(undo);
}

static void close_dialog(JtChanges *changes)
{
    Draft *draft = &changes->draft;
    g_clear_pointer(&draft->pane, jt_table_unref);
    g_clear_pointer(&draft->row, jt_row_unref);
    clear_change(&draft->change);
    json_decref(draft->forced);
    *draft = (Draft){0};
    jt_dialog_close(changes->dialog);
}

JtChanges *jt_changes_new(const JtFocus *focus, const JtKeys *keys, JtDialog *dialog, JtStatusLine *status)
{
    JtChanges *changes = g_new(JtChanges, 1);
    *changes = (JtChanges){
        .focus = focus,
        .keys = keys,
        .dialog = dialog,
        .status = status,
        .pending = g_array_new(FALSE, FALSE, sizeof(Change)),
        .undo_log = jt_undo_log_new(free_undo),
    };
    g_array_set_clear_func(changes->pending, clear_change);
    return changes;
}

void jt_changes_free(JtChanges *changes)
{
    close_dialog(changes);
    g_array_unref(changes->pending);
    jt_undo_log_free(changes->undo_log);
    jt_member_hold(&changes->latest_target, NULL);
    g_free(changes);
}

static void send_change(Change *change, const JtMember *member, JtRequestMode mode)
{
    JtRequest request = jt_request_issue(change->body, mode, JT_FROM_KEY);
    change->ticket = request.ticket;
    jt_watch_request(member->watch, &request);
}

/* Takes over `body`. */
static void start_dry_run(JtChanges *changes, JtMember *member, json_t *body, Purpose purpose)
{
    close_dialog(changes);
    jt_dialog_open(changes->dialog, JT_DIALOG_CHECKING, member);
    changes->dialog->question = g_strdup("Checking with the target...");
    json_object_set_new(body, "target", json_string(member->snapshot->identity.id));
    changes->draft.change = (Change){.body = body, .purpose = purpose};
    send_change(&changes->draft.change, member, JT_DRY_RUN);
}

static void apply_draft(JtChanges *changes)
{
    JtMember *member = changes->dialog->member;
    Change change = changes->draft.change;
    json_incref(change.body);
    send_change(&change, member, JT_FOR_REAL);
    g_array_append_val(changes->pending, change);
    jt_member_hold(&changes->latest_target, member);
    close_dialog(changes);
    jt_status_say(changes->status, JT_STYLE_PLAIN, change.purpose == TO_STOP ? "Stopping..." : "Applying...");
}

static void set_threshold(JtChanges *changes, JtThreshold threshold)
{
    JtThresholds *thresholds = changes->focus->settings->thresholds;
    Undo *undo = g_new0(Undo, 1);
    undo->threshold = jt_thresholds_get(thresholds, threshold.schema, threshold.column);
    jt_undo_log_add(changes->undo_log, NULL, undo);
    changes->stopped_last = false;
    jt_threshold_editor_apply(changes->focus, &threshold, changes->status);
}

static void ask_for_threshold(JtChanges *changes)
{
    if (jt_threshold_editor_ask(changes->focus, changes->dialog, &changes->draft.threshold))
        return;
    JtFigure left = jt_keys_first(changes->keys, JT_DO_SORT_LEFT);
    JtFigure right = jt_keys_first(changes->keys, JT_DO_SORT_RIGHT);
    jt_status_say(changes->status, JT_STYLE_BAD,
                  "A threshold is on the sort column; sort by a column of numbers first (%s %s).", left.text,
                  right.text);
}

static void adjust_threshold(JtChanges *changes, JtIntent intent)
{
    JtThreshold threshold = jt_threshold_editor_selected(changes->focus);
    if (isnan(threshold.level)) {
        JtFigure ceiling_key = jt_keys_first(changes->keys, JT_DO_CEILING);
        JtFigure threshold_key = jt_keys_first(changes->keys, JT_DO_THRESHOLD);
        jt_status_say(changes->status, JT_STYLE_PLAIN,
                      "This row has no ceiling (%s sets one), and the sort column no threshold (%s).", ceiling_key.text,
                      threshold_key.text);
        return;
    }
    jt_threshold_editor_adjust(&threshold, intent);
    set_threshold(changes, threshold);
}

static const char *describe_metrics_obstacle(const JtSnapshot *snapshot)
{
    if (snapshot->closed)
        return "Prometheus only lists this JVM. It can be changed once it is opened through a `jittop serve`.";
    if (jt_snapshot_is_from_prometheus(snapshot))
        return "Prometheus can only be read. The overview says how to reach this JVM's own `jittop serve`.";
    return "Metrics can only be read. To change this target, run jittop or `jittop serve` on its host.";
}

/* Whether the selected target can be changed. If not, it says why. */
static bool may_change_target(JtChanges *changes)
{
    const char *obstacle = NULL;
    if (changes->focus->settings->policy.readonly)
        obstacle = "--readonly forbids changes.";
    else if (jt_focus_target_is(changes->focus, JT_TARGET_GONE))
        obstacle = "The target has ended.";
    else if (jt_focus_target_is(changes->focus, JT_TARGET_FILE))
        obstacle = "This is a file or a recording, and only a running target can be changed.";
    else if (jt_focus_target_is_metrics(changes->focus))
        obstacle = describe_metrics_obstacle(changes->focus->member->snapshot);
    if (obstacle)
        jt_status_say(changes->status, JT_STYLE_BAD, "%s", obstacle);
    return !obstacle;
}

static void ask_for_value(JtChanges *changes, const JtControl *control, const JtScene *scene)
{
    JtDialog *dialog = changes->dialog;
    jt_dialog_open(dialog, JT_DIALOG_CONTROL, changes->focus->member);
    dialog->question = control->question(scene, &dialog->suggestion);
    changes->draft.control = control;
    changes->draft.pane = jt_table_ref(scene->pane);
    changes->draft.row = scene->row ? jt_row_ref(scene->row) : NULL;
}

static void use_control(JtChanges *changes, const JtControl *control, JtIntent intent)
{
    if (!may_change_target(changes))
        return;
    JtScene scene = jt_focus_control_scene(changes->focus);
    if (intent == JT_INTENT_SET) {
        ask_for_value(changes, control, &scene);
        return;
    }
    g_autoptr(GError) error = NULL;
    json_t *body = control->request(&scene, intent, NULL, &error);
    if (body)
        start_dry_run(changes, changes->focus->member, body, TO_CHANGE);
    else
        jt_status_say(changes->status, JT_STYLE_BAD, "%s", error->message);
}

/* A row's own control comes first, and the thresholds take what it leaves. */
static void begin_change(JtChanges *changes, JtIntent intent)
{
    const JtControl *control = jt_focus_control(changes->focus, intent);
    if (control)
        use_control(changes, control, intent);
    else if (intent != JT_INTENT_SET && intent != JT_INTENT_EXCLUDE)
        adjust_threshold(changes, intent);
    else if (intent == JT_INTENT_SET && jt_focus_is_on_threshold(changes->focus))
        ask_for_threshold(changes);
    else if (!jt_focus_target_is_metrics(changes->focus) || may_change_target(changes))
        jt_status_say(changes->status, JT_STYLE_BAD, "Select a row that names a method or has a knob.");
}

static void begin_exact(JtChanges *changes)
{
    const char *action = jt_focus_plugin(changes->focus)->exact.action;
    JtMember *member = changes->focus->member;
    if (!action || !member)
        jt_status_say(changes->status, JT_STYLE_PLAIN, "This pane has nothing more exact to fetch.");
    else if (may_change_target(changes))
        start_dry_run(changes, member, jt_request_new(action, json_object()), TO_CHANGE);
}

static void begin_stop(JtChanges *changes)
{
    const JtFocus *focus = changes->focus;
    const JtStopping *stopping = jt_focus_stopping(focus);
    if (!stopping) {
        jt_status_say(changes->status, JT_STYLE_BAD, "Select a target that is compiling.");
    } else if (may_change_target(changes)) {
        JtScene scene = jt_focus_scene(focus, jt_focus_pane(focus));
        start_dry_run(changes, focus->member, stopping->request(&scene), TO_STOP);
    }
}

/* Whoever presses `u` after a stop means that stop, and not the change before it. */
static void decline_to_undo_stop(JtChanges *changes)
{
    changes->stopped_last = false;
    JtFigure key = jt_keys_first(changes->keys, JT_DO_UNDO);
    if (jt_changes_can_undo(changes))
        jt_status_say(changes->status, JT_STYLE_PLAIN, "A stop cannot be undone. %s again undoes the change before it.",
                      key.text);
    else
        jt_status_say(changes->status, JT_STYLE_PLAIN, "A stop cannot be undone.");
}

static void begin_undo(JtChanges *changes)
{
    if (changes->pending->len > 0) {
        jt_dialog_open(changes->dialog, JT_DIALOG_WAITING, changes->focus->member);
        changes->dialog->question = g_strdup("Waiting for the last change to be done...");
        return;
    }
    if (changes->stopped_last) {
        decline_to_undo_stop(changes);
        return;
    }
    const JtUndoEntry *entry = jt_undo_log_last(changes->undo_log);
    if (!entry) {
        jt_status_say(changes->status, JT_STYLE_PLAIN, "Nothing to undo.");
        return;
    }
    const Undo *undo = entry->data;
    if (entry->body) {
        start_dry_run(changes, undo->member, json_incref(entry->body), TO_UNDO);
    } else {
        jt_threshold_editor_apply(changes->focus, &undo->threshold, changes->status);
        jt_undo_log_remove(changes->undo_log, entry);
    }
}

void jt_changes_act(JtChanges *changes, int action)
{
    switch (action) {
    case JT_DO_STOP:
        begin_stop(changes);
        break;
    case JT_DO_CEILING:
        begin_change(changes, JT_INTENT_SET);
        break;
    case JT_DO_RAISE:
        begin_change(changes, JT_INTENT_RAISE);
        break;
    case JT_DO_LOWER:
        begin_change(changes, JT_INTENT_LOWER);
        break;
    case JT_DO_EXCLUDE:
        begin_change(changes, JT_INTENT_EXCLUDE);
        break;
    case JT_DO_REMOVE:
        begin_change(changes, JT_INTENT_REMOVE);
        break;
    case JT_DO_EXACT:
        begin_exact(changes);
        break;
    case JT_DO_UNDO:
        begin_undo(changes);
        break;
    case JT_DO_THRESHOLD:
        ask_for_threshold(changes);
        break;
    default:
        break;
    }
}

static bool submit_threshold(JtChanges *changes, const char *answer, GError **error)
{
    JtThreshold threshold = changes->draft.threshold;
    if (!jt_threshold_parse(&threshold, answer, error))
        return false;
    close_dialog(changes);
    set_threshold(changes, threshold);
    return true;
}

static bool submit_value(JtChanges *changes, const char *answer, GError **error)
{
    const Draft *draft = &changes->draft;
    JtMember *member = changes->dialog->member;
    JtScene scene = {
        .snapshot = member->snapshot,
        .history = jt_member_history(member),
        .pane = draft->pane,
        .row = draft->row,
    };
    json_t *body = draft->control->request(&scene, JT_INTENT_SET, answer, error);
    if (!body)
        return false;
    start_dry_run(changes, member, body, TO_CHANGE);
    return true;
}

/* After a wrong answer the dialog stays open. */
static void take_typed_key(JtChanges *changes, int key)
{
    JtDialog *dialog = changes->dialog;
    g_autofree char *answer = jt_dialog_read_value(dialog, key);
    if (!answer)
        return;
    g_autoptr(GError) error = NULL;
    bool accepted = false;
    if (dialog->kind == JT_DIALOG_THRESHOLD)
        accepted = submit_threshold(changes, answer, &error);
    else
        accepted = submit_value(changes, answer, &error);
    if (!accepted)
        dialog->problem = g_strdup(error->message);
}

/* Someone who knows the keys may type `y` ahead. The guards still run, and it does not accept an offer, since it was
 * meant for what was refused. Nor does it confirm a stop, whose compile and risk have yet to be shown. */
static void take_yes(JtChanges *changes)
{
    if (changes->dialog->kind == JT_DIALOG_CONFIRM)
        apply_draft(changes);
    else if (changes->dialog->kind != JT_DIALOG_OFFER && changes->draft.change.purpose != TO_STOP)
        changes->draft.confirmed_early = true;
}

static void accept_offer(JtChanges *changes)
{
    const Change *offer = &changes->draft.change;
    start_dry_run(changes, changes->dialog->member, json_incref(offer->body), offer->purpose);
}

void jt_changes_key(JtChanges *changes, int key)
{
    JtDialog *dialog = changes->dialog;
    if (key == JT_KEY_ESCAPE) {
        close_dialog(changes);
    } else if (dialog->kind == JT_DIALOG_CONTROL || dialog->kind == JT_DIALOG_THRESHOLD) {
        take_typed_key(changes, key);
    } else if (key == 'y' || key == 'Y') {
        take_yes(changes);
    } else if (dialog->kind == JT_DIALOG_FORCE && (key == 'f' || key == 'F')) {
        accept_offer(changes);
    } else if (dialog->can_force && (key == 'f' || key == 'F')) {
        start_dry_run(changes, dialog->member, json_incref(changes->draft.forced), TO_CHANGE);
    } else if (key == JT_KEY_ENTER) {
        /* At any other step, a second Enter must neither confirm nor lose the question. */
        if (dialog->kind == JT_DIALOG_OFFER)
            accept_offer(changes);
    } else {
        close_dialog(changes);
        jt_status_say(changes->status, JT_STYLE_PLAIN, "Nothing was changed.");
    }
}

static char *join_notes(const GPtrArray *notes)
{
    GString *lines = g_string_new(NULL);
    for (guint i = 0; notes && i < notes->len; i++) {
        if (i > 0)
            g_string_append_c(lines, '\n');
        g_string_append(lines, notes->pdata[i]);
    }
    return g_string_free(lines, FALSE);
}

static void ask_to_confirm(JtChanges *changes, const JtOutcome *outcome)
{
    JtDialog *dialog = changes->dialog;
    const char *opening = changes->draft.change.purpose == TO_UNDO ? "Undo in" : "In";
    g_autofree char *who = jt_identity_describe(&dialog->member->snapshot->identity);
    dialog->kind = JT_DIALOG_CONFIRM;
    g_free(dialog->question);
    dialog->question = g_strdup_printf("%s %s: %s?", opening, who, outcome->summary);
    dialog->notes = join_notes(outcome->notes);
    dialog->can_force = outcome->offer != NULL;
    changes->draft.forced = json_incref(outcome->offer);
}

static void make_offer(JtChanges *changes, json_t *offer, const GError *refusal)
{
    JtDialog *dialog = changes->dialog;
    bool forces = json_is_true(json_object_get(json_object_get(offer, "arguments"), "force"));
    Purpose purpose = changes->draft.change.purpose == TO_STOP ? TO_STOP : TO_CHANGE;
    dialog->kind = forces ? JT_DIALOG_FORCE : JT_DIALOG_OFFER;
    g_clear_pointer(&dialog->question, g_free);
    dialog->problem = g_strconcat("Refused: ", refusal->message, NULL);
    clear_change(&changes->draft.change);
    changes->draft.change = (Change){.body = json_incref(offer), .purpose = purpose};
}

/* An undo leaves the log even if it failed, or it would bar the earlier ones. It stays only if the target did not
 * answer in time. A threshold may have been set meanwhile, so it need not be the last entry. */
static void end_undo(JtChanges *changes, const json_t *body, const GError *error)
{
    if (!jt_error_is(error, JT_ERROR_TIMEOUT))
        jt_undo_log_remove(changes->undo_log, jt_undo_log_find(changes->undo_log, body));
}

static void take_dry_run(JtChanges *changes, const JtReceipt *receipt)
{
    const Change *change = &changes->draft.change;
    if (change->ticket != receipt->request.ticket)
        return;                   /* it was cancelled */
    if (receipt->outcome.binding) /* or a late `y` could hit something else */
        json_object_update(json_object_get(change->body, "arguments"), receipt->outcome.binding);
    if (!receipt->error && changes->draft.confirmed_early) {
        apply_draft(changes);
    } else if (!receipt->error) {
        ask_to_confirm(changes, &receipt->outcome);
    } else if (receipt->outcome.offer) {
        make_offer(changes, receipt->outcome.offer, receipt->error);
    } else {
        if (change->purpose == TO_UNDO)
            end_undo(changes, change->body, receipt->error);
        close_dialog(changes);
        jt_status_say(changes->status, JT_STYLE_BAD, "Refused: %s", receipt->error->message);
    }
}

/* Returns what the receipt's request was for. */
static Purpose end_pending_change(JtChanges *changes, const JtReceipt *receipt)
{
    for (guint i = 0; i < changes->pending->len; i++) {
        Change change = g_array_index(changes->pending, Change, i);
        if (change.ticket != receipt->request.ticket)
            continue;
        if (change.purpose == TO_UNDO)
            end_undo(changes, change.body, receipt->error);
        g_array_remove_index(changes->pending, i);
        return change.purpose;
    }
    return TO_CHANGE; /* the trace of --trace, which no key asked for */
}

static void take_result(JtChanges *changes, const JtReceipt *receipt)
{
    Purpose purpose = end_pending_change(changes, receipt);
    changes->latest_done_at = receipt->time;
    changes->stopped_last = purpose == TO_STOP;
    if (receipt->error) {
        jt_status_say(changes->status, JT_STYLE_BAD, "Failed: %s", receipt->error->message);
        return;
    }
    JtMember *member = jt_fleet_find(changes->focus->fleet, jt_request_target(&receipt->request));
    if (purpose == TO_CHANGE && receipt->outcome.undo && member) {
        Undo *undo = g_new0(Undo, 1);
        jt_member_hold(&undo->member, member);
        jt_undo_log_add(changes->undo_log, json_incref(receipt->outcome.undo), undo);
    }
    jt_status_say(changes->status, JT_STYLE_GOOD, "Done: %s.", receipt->outcome.summary);
}

static void resume_undo(JtChanges *changes, const JtReceipt *receipt)
{
    if (receipt->error) {
        close_dialog(changes); /* or it would reverse the change before the one that failed */
        return;
    }
    if (changes->pending->len > 0)
        return;
    bool confirmed = changes->draft.confirmed_early;
    close_dialog(changes);
    begin_undo(changes);
    if (changes->dialog->kind == JT_DIALOG_CHECKING)
        changes->draft.confirmed_early = confirmed;
}

bool jt_changes_take_receipt(JtChanges *changes, const JtReceipt *receipt)
{
    if (receipt->request.mode == JT_DRY_RUN) {
        take_dry_run(changes, receipt);
        return false;
    }
    take_result(changes, receipt);
    if (changes->dialog->kind == JT_DIALOG_WAITING)
        resume_undo(changes, receipt);
    return !receipt->error;
}

bool jt_changes_can_undo(const JtChanges *changes)
{
    return jt_undo_log_length(changes->undo_log) > 0;
}

bool jt_changes_stopped_last(const JtChanges *changes)
{
    return changes->stopped_last;
}

bool jt_changes_are_settled(const JtChanges *changes)
{
    const JtMember *target = changes->latest_target;
    if (!target || target->snapshot->state != JT_TARGET_LIVE)
        return true;
    return changes->pending->len == 0 && target->snapshot->time >= changes->latest_done_at;
}
