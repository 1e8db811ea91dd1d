/* jittop knob */
#include "plugins/knobs/knobs.h"
#include "plugins/registry.h"
#include "tui/cli/change.h"

static bool run(JtApp *app, GError **error)
{
    char **words = app->arguments;
    bool sets = app->count == 4 && g_str_equal(words[0], "set");
    if (!sets && !(app->count == 2 && g_str_equal(words[0], "list")))
        return jt_fail(error, JT_ERROR_USAGE, "write `jittop knob list TARGET` or `jittop knob set TARGET NAME VALUE`");
    g_autoptr(json_t) body = sets ? jt_knob_request(words[2], jt_json_text(words[3])) : NULL;
    JtOrder order = {
        .pane = &jt_knobs_plugin, .kind = sets ? JT_ORDER_CHANGE : JT_ORDER_READ, .body = body, .mode = JT_FOR_REAL};
    g_auto(JtReadBack) result = {0};
    if (!jt_change_and_read(app, words[1], order, &result, error))
        return false;
    return jt_read_back_print(app, &result, error);
}

const JtCommand jt_knob_command = {
    .name = "knob",
    .usage = "VERB TARGET [NAME VALUE]",
    .summary = "List or set the knobs of a program that links libjittop-probe\n\n"
               "  jittop knob list TARGET\n"
               "  jittop knob set TARGET NAME VALUE",
    .run = run,
    .verbs = "list set",
};
