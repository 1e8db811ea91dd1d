#include "tui/cli/change.h"

#include "core/model/census.h"
#include "core/target/journal.h"
#include "core/target/snapshot_list.h"
#include "plugins/registry.h"
#include "tui/cli/fleet_output.h"
#include "tui/cli/one_off.h"
#include "tui/cli/output.h"

#include <string.h>

/* Long enough for many commands that change one target at once to take their turns. */
#define MOST_NAMED_JVMS 10
#define TURN_TIMEOUTS 8

/* Looks without attaching, since the name may match processes that the user did not mean. */
/* The JVMs of a Prometheus have no pid, or the same one. */
static JtSnapshot *fail_among_listed(const GPtrArray *snapshots, GError **error)
{
    if (snapshots->len > MOST_NAMED_JVMS)
        return jt_fail_null(error, JT_ERROR_REFUSED, "the URL matches %u targets; " JT_NAME_ONE_JVM, snapshots->len);
    g_autoptr(GString) found = g_string_new(NULL);
    for (guint i = 0; i < snapshots->len; i++) {
        const JtSnapshot *snapshot = snapshots->pdata[i];
        g_autofree char *who = jt_snapshot_describe(snapshot);
        g_string_append_printf(found, "\n  %s  %s", snapshot->identity.id, who);
    }
    return jt_fail_null(error, JT_ERROR_REFUSED, "the URL matches %u targets; name one as URL#ID:%s", snapshots->len,
                        found->str);
}

static JtSnapshot *only_match(JtBatch *batch, const char *name, GError **error)
{
    g_autoptr(GPtrArray) snapshots = jt_batch_sample(batch, (JtDemand){0}, NULL);
    jt_snapshots_prefer_living(snapshots);
    if (snapshots->len == 1)
        return jt_snapshot_ref(snapshots->pdata[0]);
    if (jt_snapshot_is_from_prometheus(snapshots->pdata[0]))
        return fail_among_listed(snapshots, error);
    g_autoptr(GString) found = g_string_new(NULL);
    for (guint i = 0; i < snapshots->len; i++) {
        const JtIdentity *identity = &((const JtSnapshot *)snapshots->pdata[i])->identity;
        g_string_append_printf(found, "%s%d %s", i ? ", " : "", identity->pid, identity->name);
    }
    if (strstr(name, "://")) /* it may hold a password */
        return jt_fail_null(error, JT_ERROR_REFUSED,
                            "'the URL' matches %u targets (%.500s); name one by its pid, as URL#PID", snapshots->len,
                            found->str);
    return jt_fail_null(error, JT_ERROR_REFUSED, "'%s' matches %u targets (%.500s); name one by its pid", name,
                        snapshots->len, found->str);
}

static json_t *order_body(const JtOrder *order, const JtIdentity *identity, GError **error)
{
    if (order->kind == JT_ORDER_UNDO)
        return jt_journal_last(identity, error);
    return json_incref(order->body);
}

static void say_receipt(const JtReceipt *receipt, const JtIdentity *identity)
{
    const char *opening = receipt->request.mode == JT_DRY_RUN ? "a dry run, which would " : "";
    g_autofree char *summary = g_strconcat(opening, receipt->outcome.summary, NULL);
    jt_say_outcome(&(JtOutcome){.summary = summary, .notes = receipt->outcome.notes}, identity);
}

static JtReceipt *fail_order(const JtOrder *order, const JtIdentity *identity, const GError *cause, GError **error)
{
    JtFigure pid = jt_format(JT_ID, identity->pid);
    const char *who = identity->pid ? pid.text : identity->name;
    if (jt_error_is(cause, JT_ERROR_USAGE))
        return jt_fail_null(error, JT_ERROR_USAGE, "%s", cause->message);
    if (order->attempt)
        return jt_fail_null(error, cause->code, "cannot %s %s: %s", order->attempt, who, cause->message);
    return jt_fail_null(error, cause->code, "cannot change the %s of %s: %s", order->pane->schema->id, who,
                        cause->message);
}

static JtReceipt *change(const JtApp *app, JtBatch *batch, const JtIdentity *identity, JtOrder order, GError **error)
{
    g_autoptr(JtJournalTurn) turn = NULL;
    if (order.journalled && order.mode == JT_FOR_REAL) {
        turn = jt_journal_take_turn(identity, TURN_TIMEOUTS * app->settings->policy.timeout, error);
        if (!turn)
            return NULL;
    }
    g_autoptr(json_t) body = order_body(&order, identity, error);
    if (!body)
        return NULL;
    json_object_set_new(body, "target", json_string(identity->id));
    JtRequest request = jt_request_issue(body, order.mode, JT_FROM_COMMAND);
    g_autoptr(JtReceipt) receipt = jt_batch_request(batch, 0, &request);
    if (receipt->error)
        return fail_order(&order, identity, receipt->error, error);
    say_receipt(receipt, identity);
    return g_steal_pointer(&receipt);
}

bool jt_change_only(const JtApp *app, const char *name, JtOrder order, JtChangeMade *made, GError **error)
{
    g_autoptr(JtBatch) batch = jt_one_off_batch(app, (char *[]){(char *)name, NULL}, error);
    if (!batch)
        return false;
    made->target = only_match(batch, name, error);
    if (!made->target)
        return false;
    made->receipt = change(app, batch, &made->target->identity, order, error);
    return made->receipt != NULL;
}

void jt_change_made_clear(JtChangeMade *made)
{
    g_clear_pointer(&made->target, jt_snapshot_unref);
    g_clear_pointer(&made->receipt, jt_receipt_free);
}

bool jt_change_and_read(const JtApp *app, const char *name, JtOrder order, JtReadBack *result, GError **error)
{
    const JtSchema *pane = order.pane->schema;
    g_autoptr(JtBatch) batch = jt_one_off_batch(app, (char *[]){(char *)name, NULL}, error);
    if (!batch)
        return false;
    g_autoptr(JtSnapshot) match = only_match(batch, name, error);
    if (!match)
        return false;
    if (order.kind != JT_ORDER_READ) {
        g_autoptr(JtReceipt) receipt = change(app, batch, &match->identity, order, error);
        if (!receipt)
            return false;
    }

    JtDemand demand = {
        .panes = JT_PANE_BIT(jt_plugins_index(app->settings->plugins, order.pane)), .open = true, .one_shot = true};
    bool judges = order.judges_files && match->state == JT_TARGET_FILE;
    if (judges)
        demand.panes |= JT_PANE_BIT(jt_plugins_index(app->settings->plugins, &jt_overview_plugin));
    g_strlcpy(demand.server.focus, match->identity.id, sizeof demand.server.focus);
    g_autoptr(GPtrArray) snapshots = jt_batch_sample(batch, demand, NULL);
    const JtSnapshot *same = jt_snapshots_find(snapshots, match->identity.id);
    result->snapshot = jt_snapshot_ref(same ? same : snapshots->pdata[0]);
    result->pane = jt_snapshot_pane(result->snapshot, pane);
    if (result->pane && result->pane->state == JT_PANE_OK)
        return true;
    if (judges && result->snapshot->summary && !(result->pane && result->pane->failed)) {
        result->pane = NULL;
        return true;
    }
    const char *reason = result->pane ? result->pane->reason : "it has none";
    return jt_fail(error, JT_ERROR_FAILED, "cannot read the %s of %s: %s", pane->id, match->identity.name, reason);
}

bool jt_read_back_print(const JtApp *app, const JtReadBack *result, GError **error)
{
    g_autoptr(GPtrArray) schemas = g_ptr_array_new();
    g_autoptr(GPtrArray) snapshots = g_ptr_array_new();
    g_ptr_array_add(schemas, (void *)result->pane->schema);
    g_ptr_array_add(snapshots, result->snapshot);
    g_autofree char *who = jt_identity_describe(&result->snapshot->identity);
    if (result->pane->rows->len == 0 && result->pane->reason && app->format == JT_FORMAT_TEXT)
        jt_say("%s: %s", who, result->pane->reason);
    return jt_output_print(&(JtOutput){app->format, {.schemas = schemas}, .listing = true}, snapshots, error);
}

void jt_read_back_clear(JtReadBack *result)
{
    g_clear_pointer(&result->snapshot, jt_snapshot_unref);
}
