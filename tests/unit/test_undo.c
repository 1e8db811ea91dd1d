#include "core/model/undo_log.h"
#include "core/runtime/ceiling.h"
#include "core/serve/server.h"
#include "core/target/journal.h"
#include "core/target/remote.h"
#include "tests/unit/hub_rig.h"

#include <ftw.h>
#include <stdio.h>

#define MOST_JOURNALLED 100

/* The log itself. */

static void add_switch(JtUndoLog *log, const char *target, const char *action, const char *undo)
{
    g_autoptr(json_t) body = switch_body(target, action, ON);
    JtRequest request = jt_request_issue(body, JT_FOR_REAL, JT_FROM_KEY);
    jt_undo_log_add_switch(log, &request, jt_request_new(undo, json_object()));
}

static void note_undo(const JtRequest *undo, void *text)
{
    assert_int_equal(undo->mode, JT_FOR_REAL);
    assert_int_equal(undo->origin, JT_FROM_CLEANUP);
    g_string_append_printf(text, "%s@%s ", jt_request_action(undo), jt_request_target(undo));
}

static char *run_log(JtUndoLog *log)
{
    GString *text = g_string_new(NULL);
    jt_undo_log_run(log, note_undo, text);
    return g_string_free(text, FALSE);
}

static void count_free(void *count)
{
    ++*(int *)count;
}

TEST(the_latest_change_is_undone_first_and_any_can_be_forgotten)
{
    int freed[3] = {0};
    JtUndoLog *log = jt_undo_log_new(count_free);
    assert_null(jt_undo_log_last(log));
    jt_undo_log_add(log, switch_body("a", TRACE, OFF), &freed[0]);
    jt_undo_log_add(log, switch_body("a", TRACE, OFF), &freed[1]);
    jt_undo_log_add(log, NULL, &freed[2]);
    assert_ptr_equal(jt_undo_log_last(log)->data, &freed[2]);

    g_autoptr(json_t) same = switch_body("a", TRACE, OFF);
    g_autoptr(json_t) other = switch_body("b", TRACE, OFF);
    jt_undo_log_remove(log, jt_undo_log_find(log, other));
    assert_int_equal(jt_undo_log_length(log), 3);
    jt_undo_log_remove(log, jt_undo_log_find(log, same));
    assert_memory_equal(freed, ((int[]){0, 1, 0}), sizeof freed);
    jt_undo_log_remove(log, jt_undo_log_last(log));
    assert_ptr_equal(jt_undo_log_last(log)->data, &freed[0]);
    jt_undo_log_free(log);
    assert_memory_equal(freed, ((int[]){1, 1, 1}), sizeof freed);
}

TEST(a_switch_has_one_undo_for_each_target_and_that_is_run_once)
{
    g_autoptr(JtUndoLog) log = jt_undo_log_new(NULL);
    add_switch(log, "a", TRACE, "old");
    add_switch(log, "b", TRACE, "stop");
    jt_undo_log_add(log, NULL, NULL);
    add_switch(log, "a", RECORDING, "end");
    add_switch(log, "a", TRACE, "new");
    assert_text(run_log(log), "new@a stop@b end@a ");
    assert_text(run_log(log), "");
}

TEST(removing_a_switch_leaves_the_others)
{
    g_autoptr(JtUndoLog) log = jt_undo_log_new(NULL);
    add_switch(log, "b", TRACE, "stop");
    add_switch(log, "a", RECORDING, "end");
    add_switch(log, "a", TRACE, "stop");
    g_autoptr(json_t) body = switch_body("a", TRACE, OFF);
    JtRequest off = jt_request_issue(body, JT_FOR_REAL, JT_FROM_KEY);
    jt_undo_log_remove_switch(log, &off);
    jt_undo_log_remove_switch(log, &off);
    assert_text(run_log(log), "stop@b end@a ");
}

/* The tests' own $XDG_STATE_HOME. GLib reads that once, so every test has the same, and removes it when it ends. */

static const char *state_home(void)
{
    static char *path;
    if (!path) {
        path = g_dir_make_tmp("jittop-undo-XXXXXX", NULL);
        g_setenv("XDG_STATE_HOME", path, TRUE);
    }
    assert_string_equal(g_get_user_state_dir(), path);
    return path;
}

static int remove_entry(const char *path, G_GNUC_UNUSED const struct stat *about, G_GNUC_UNUSED int kind,
                        G_GNUC_UNUSED struct FTW *walk)
{
    return remove(path);
}

static void remove_state(void)
{
    nftw(state_home(), remove_entry, 4, FTW_DEPTH | FTW_PHYS);
}

/* Undo on exit, by a client of a server on loopback. */

typedef struct {
    Rig *rig;
    JtRoutes service;
    JtServer *server;
    JtSettings *settings; /* the client's */
    JtTarget *client;
} Session;

static GString *notices;

static void take_notice(JtNotice kind, const char *text)
{
    assert_int_equal(kind, JT_NOTICE_LEFT_ON);
    g_string_append(notices, text);
}

static Session *session_new(void)
{
    g_autofree char *token_file = g_build_filename(state_home(), "jittop", "token", NULL);
    assert_text(jt_token_file_default(NULL), token_file);
    notices = g_string_new(NULL);

    Session *session = g_new0(Session, 1);
    Rig *rig = session->rig = rig_new();
    session->service =
        (JtRoutes){.hub = rig->hub, .settings = rig->settings, .allow_changes = true, .log = rig_log_line};
    assert_true(jt_tokens_load(&session->service.tokens, JT_OPERATOR, token_file, NULL));
    session->server = jt_server_new(&(JtListening){.address = "127.0.0.1:0"}, NULL);
    assert_true(jt_server_start(session->server, &session->service, NULL));

    session->settings = jt_settings_new(jt_plugins);
    session->settings->policy.notify = take_notice;
    JtAccess access = {.token_file = token_file};
    session->client = jt_remote_target_new(jt_server_url(session->server), &access, session->settings, NULL);
    assert_non_null(session->client);
    return session;
}

static void session_free(Session *session)
{
    g_clear_pointer(&session->client, jt_target_free);
    g_clear_pointer(&session->server, jt_server_free);
    jt_settings_free(session->settings);
    rig_free(session->rig);
    g_string_free(notices, TRUE);
    remove_state();
    g_free(session);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Session, session_free)

static bool switch_on(Session *session, const char *target, const char *action, JtRequestMode mode)
{
    g_autoptr(json_t) body = switch_body(target, action, ON);
    JtRequest request = jt_request_issue(body, mode, JT_FROM_KEY);
    g_auto(JtOutcome) outcome = {0};
    return jt_target_act(session->client, &request, &outcome, NULL);
}

/* As on a signal, which cancels the target first. */
static void leave(Session *session)
{
    session->client->cancelled = true;
    g_clear_pointer(&session->client, jt_target_free);
}

TEST(a_client_that_leaves_switches_off_what_it_switched_on_and_the_server_does_not_repeat_that)
{
    g_autoptr(Session) session = session_new();
    Rig *rig = session->rig;
    assert_true(switch_on(session, "app-shop", TRACE, JT_FOR_REAL));
    assert_true(switch_on(session, "app-till", TRACE, JT_FOR_REAL));
    assert_true(switch_on(session, "app-shop", RECORDING, JT_FOR_REAL));
    leave(session);
    rig_pass(rig, 3600);
    assert_text(rig_changes(rig, rig->shop), TRACE " on, " RECORDING " on, " TRACE " off, " RECORDING " off");
    assert_text(rig_changes(rig, rig->till), TRACE " on, " TRACE " off");
    assert_string_equal(notices->str, "");
}

TEST(a_client_leaves_alone_what_it_did_not_switch_on)
{
    g_autoptr(Session) session = session_new();
    Rig *rig = session->rig;
    jt_receipt_free(rig_request(rig, switch_body("app-shop", TRACE, ON), JT_FOR_REAL, NULL));
    assert_true(switch_on(session, "app-shop", TRACE, JT_FOR_REAL));
    assert_true(switch_on(session, "app-shop", RECORDING, JT_DRY_RUN));
    stand_in_fail(rig->till, JT_ERROR_REFUSED, "there is no room");
    assert_false(switch_on(session, "app-till", TRACE, JT_FOR_REAL));
    leave(session);
    assert_text(rig_changes(rig, rig->shop), TRACE " on, " TRACE " on");
    assert_text(rig_changes(rig, rig->till), TRACE " on");
}

TEST(an_undo_that_fails_on_exit_is_told_and_left_to_the_server)
{
    g_autoptr(Session) session = session_new();
    Rig *rig = session->rig;
    assert_true(switch_on(session, "app-shop", TRACE, JT_FOR_REAL));
    assert_true(switch_on(session, "app-till", RECORDING, JT_FOR_REAL));
    stand_in_fail(rig->shop, JT_ERROR_TIMEOUT, "it is frozen");
    leave(session);
    assert_contains(notices->str, "cannot switch off " TRACE " through http://127.0.0.1:");
    assert_contains(notices->str, "it is frozen");
    assert_null(strstr(notices->str, RECORDING));
    assert_false(stand_in_is_on(rig->till, RECORDING));

    stand_in_recover(rig->shop);
    rig_pass(rig, 3600);
    assert_text(rig_changes(rig, rig->shop), TRACE " on, " TRACE " off, " TRACE " off (cleanup)");
}

TEST(nothing_is_left_on_in_a_target_that_has_ended)
{
    g_autoptr(Session) session = session_new();
    assert_true(switch_on(session, "app-shop", TRACE, JT_FOR_REAL));
    stand_in_end(session->rig->shop);
    leave(session);
    assert_int_equal(stand_in_count(session->rig->shop, STAND_IN_REQUEST), 2);
    assert_string_equal(notices->str, "");
}

/* The journal. */

typedef struct {
    JtSettings *settings;
    StandIn *stand_in;
    JtTarget *target;
    char *path; /* of its journal */
} Journalled;

static Journalled *journalled_new(void)
{
    Journalled *journalled = g_new(Journalled, 1);
    g_autofree char *name = g_compute_checksum_for_string(G_CHECKSUM_SHA256, "\nshop", -1);
    journalled->path = g_build_filename(state_home(), "jittop", "undo", name, NULL);
    journalled->settings = jt_settings_new(jt_plugins);
    journalled->settings->on_change = jt_journal_keep;
    journalled->stand_in = stand_in_new(journalled->settings, "shop", 11);
    journalled->target = stand_in_target(journalled->stand_in);
    return journalled;
}

static void journalled_free(Journalled *journalled)
{
    jt_target_free(journalled->target);
    stand_in_free(journalled->stand_in);
    jt_settings_free(journalled->settings);
    remove_state();
    g_free(journalled->path);
    g_free(journalled);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Journalled, journalled_free)

static bool run_body(Journalled *journalled, json_t *taken, JtRequestMode mode, JtRequestOrigin origin)
{
    g_autoptr(json_t) body = taken;
    assert_non_null(body);
    json_object_set_new(body, "target", json_string("shop"));
    JtRequest request = jt_request_issue(body, mode, origin);
    g_auto(JtOutcome) outcome = {0};
    return jt_target_act(journalled->target, &request, &outcome, NULL);
}

/* The arguments of its undo are {"n": number}. */
static void set_ceiling(Journalled *journalled, int number, JtRequestMode mode, JtRequestOrigin origin)
{
    stand_in_set_undo(journalled->stand_in, jt_request_new(JT_RESTORE_CEILINGS, json_pack("{si}", "n", number)));
    assert_true(run_body(journalled, jt_request_new("ceiling.set", json_object()), mode, origin));
}

static bool undo_latest(Journalled *journalled)
{
    return run_body(journalled, jt_journal_last(journalled->target->identity, NULL), JT_FOR_REAL, JT_FROM_COMMAND);
}

static char *stored(const Journalled *journalled)
{
    char *text = NULL;
    g_file_get_contents(journalled->path, &text, NULL, NULL);
    return text;
}

TEST(the_journal_has_this_users_real_changes_and_gives_them_back_latest_first)
{
    g_autoptr(Journalled) journalled = journalled_new();
    set_ceiling(journalled, 1, JT_FOR_REAL, JT_FROM_COMMAND);
    set_ceiling(journalled, 2, JT_DRY_RUN, JT_FROM_COMMAND);
    set_ceiling(journalled, 3, JT_FOR_REAL, JT_FROM_KEY);
    set_ceiling(journalled, 4, JT_FOR_REAL, JT_FROM_HTTP);
    assert_text(stored(journalled), "[{\"n\":1},{\"n\":3}]");
    assert_true(undo_latest(journalled));
    assert_text(stored(journalled), "[{\"n\":1}]");
    assert_true(undo_latest(journalled));

    g_autoptr(GError) error = NULL;
    assert_null(jt_journal_last(journalled->target->identity, &error));
    assert_true(jt_error_is(error, JT_ERROR_NOT_FOUND));
}

TEST(an_undo_that_fails_stays_in_the_journal)
{
    g_autoptr(Journalled) journalled = journalled_new();
    set_ceiling(journalled, 1, JT_FOR_REAL, JT_FROM_COMMAND);
    stand_in_fail(journalled->stand_in, JT_ERROR_TIMEOUT, "it is frozen");
    assert_false(undo_latest(journalled));
    assert_text(stored(journalled), "[{\"n\":1}]");
}

TEST(an_undo_by_key_takes_its_own_change_out_of_the_journal)
{
    g_autoptr(Journalled) journalled = journalled_new();
    set_ceiling(journalled, 1, JT_FOR_REAL, JT_FROM_KEY);
    set_ceiling(journalled, 2, JT_FOR_REAL, JT_FROM_COMMAND);
    json_t *undo = jt_request_new(JT_RESTORE_CEILINGS, json_pack("{si}", "n", 1));
    assert_true(run_body(journalled, undo, JT_FOR_REAL, JT_FROM_KEY));
    assert_text(stored(journalled), "[{\"n\":2}]");
}

TEST(a_full_journal_forgets_its_oldest_change)
{
    g_autoptr(Journalled) journalled = journalled_new();
    for (int number = 0; number <= MOST_JOURNALLED; number++)
        set_ceiling(journalled, number, JT_FOR_REAL, JT_FROM_COMMAND);
    g_autofree char *text = stored(journalled);
    assert_true(g_str_has_prefix(text, "[{\"n\":1},"));
    assert_true(g_str_has_suffix(text, ",{\"n\":100}]"));
}

RUN(T(the_latest_change_is_undone_first_and_any_can_be_forgotten),
    T(a_switch_has_one_undo_for_each_target_and_that_is_run_once), T(removing_a_switch_leaves_the_others),
    T(a_client_that_leaves_switches_off_what_it_switched_on_and_the_server_does_not_repeat_that),
    T(a_client_leaves_alone_what_it_did_not_switch_on), T(an_undo_that_fails_on_exit_is_told_and_left_to_the_server),
    T(nothing_is_left_on_in_a_target_that_has_ended),
    T(the_journal_has_this_users_real_changes_and_gives_them_back_latest_first),
    T(an_undo_that_fails_stays_in_the_journal), T(an_undo_by_key_takes_its_own_change_out_of_the_journal),
    T(a_full_journal_forgets_its_oldest_change))
