#include "core/model/request.h"

#include <stdatomic.h>

json_t *jt_request_new(const char *action, json_t *arguments)
{
    return json_pack("{ss so}", "action", action, "arguments", arguments);
}

JtRequest jt_request_issue(json_t *body, JtRequestMode mode, JtRequestOrigin origin)
{
    static _Atomic JtTicket next_ticket = 1;
    return (JtRequest){.body = body, .mode = mode, .origin = origin, .ticket = atomic_fetch_add(&next_ticket, 1)};
}

const char *jt_request_action(const JtRequest *request)
{
    return jt_json_get_text(request->body, "action");
}

const char *jt_request_target(const JtRequest *request)
{
    return jt_json_get_text(request->body, "target");
}

bool jt_request_switches_off(const JtRequest *request)
{
    const json_t *arguments = json_object_get(request->body, "arguments");
    return json_is_false(json_object_get(arguments, "on"));
}

bool jt_outcome_is_undone_on_exit(const JtOutcome *outcome)
{
    return json_is_true(json_object_get(outcome->undo, JT_ON_EXIT));
}

const json_t *jt_request_arguments(const JtRequest *request)
{
    return json_object_get(request->body, "arguments");
}

void jt_outcome_note(JtOutcome *outcome, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *note = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    if (!outcome->notes)
        outcome->notes = g_ptr_array_new_with_free_func(g_free);
    if (g_ptr_array_find_with_equal_func(outcome->notes, note, g_str_equal, NULL))
        g_free(note);
    else
        g_ptr_array_add(outcome->notes, note);
}

json_t *jt_outcome_json(const JtOutcome *outcome, JtRequestMode mode)
{
    json_t *notes = json_array();
    for (guint i = 0; outcome->notes && i < outcome->notes->len; i++)
        json_array_append_new(notes, jt_json_text(outcome->notes->pdata[i]));
    return json_pack("{so so sO? sO* sO* sb}", "summary", jt_json_text(outcome->summary), "notes", notes, "undo",
                     outcome->undo, "binding", outcome->binding, "offer", outcome->offer, "dry_run",
                     mode == JT_DRY_RUN);
}

void jt_outcome_clear(JtOutcome *outcome)
{
    g_free(outcome->summary);
    g_clear_pointer(&outcome->notes, g_ptr_array_unref);
    json_decref(outcome->undo);
    json_decref(outcome->offer);
    json_decref(outcome->binding);
    *outcome = (JtOutcome){0};
}
