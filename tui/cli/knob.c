/* jittop knob */
#include "plugins/knobs/knobs.h"
#include "tui/cli/change.h"

static bool run(JtApp *app, GError **error)
{
    char **words = app->arguments;
    bool sets = app->count == 4 && g_str_equal(words[0], "set");
    if (!sets && !(app->count == 2 && g_str_equal(words[0], "list")))
        return jt_fail(error, JT_ERROR_USAGE, "write `jittop knob list TARGET` or `jittop knob set TARGET NAME VALUE`");
    g_autoptr(json_t) request = sets ? jt_knob_request(words[2], jt_json_text(words[3])) : NULL;
    g_auto(JtReadBack) result = {0};
    return jt_change_and_read(app, words[1], (JtOrder){"knobs", request}, &result, error) &&
           jt_read_back_print(app, &result, error);
}

const JtCommand jt_knob_command = {
    "knob",
    "VERB TARGET [NAME VALUE]",
    "List or set the knobs of a program that links libjittop-probe\n\n"
    "  jittop knob list TARGET\n"
    "  jittop knob set TARGET NAME VALUE",
    NULL,
    run,
    "list set",
};
