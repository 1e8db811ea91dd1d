#include "plugins/guard/event.h"

#include "core/model/text.h"

const char *jt_guard_event_name(JtGuardEventKind kind)
{
    static const char *const names[JT_GUARD_EVENT_KINDS] = {
        [JT_GUARD_GUARDING] = "guarding", [JT_GUARD_STOPPED] = "stopped",     [JT_GUARD_WOULD_STOP] = "would-stop",
        [JT_GUARD_UNHEEDED] = "unheeded", [JT_GUARD_FINISHED] = "finished",   [JT_GUARD_REFUSED] = "refused",
        [JT_GUARD_CEILING] = "ceiling",   [JT_GUARD_WOULD_SET] = "would-set", [JT_GUARD_ENDED] = "ended",
    };
    return names[kind];
}

const char *jt_guard_cause_name(JtGuardCause cause)
{
    static const char *const names[] = {
        [JT_NO_CAUSE] = NULL,
        [JT_BY_COMPILE_MEMORY] = "compile-memory",
        [JT_BY_COMPILE_TIME] = "compile-time",
        [JT_BY_HEADROOM] = "headroom",
    };
    return names[cause];
}

static void set_text(json_t *object, const char *key, const char *text)
{
    g_autofree char *cut = g_strndup(text, JT_GUARD_LONGEST_TEXT);
    json_object_set_new(object, key, jt_json_text(cut));
}

json_t *jt_guard_event_json(const JtGuardEvent *event)
{
    json_t *object = json_object();
    set_text(object, "time", jt_format_timestamp(event->time).text);
    set_text(object, "event", jt_guard_event_name(event->kind));
    json_object_set_new(object, "pid", json_integer(event->target->pid));
    if (event->method)
        set_text(object, "method", event->method);
    set_text(object, "id", event->target->id);
    set_text(object, "name", event->target->name);
    set_text(object, "version", event->target->version);
    set_text(object, "host", event->target->host);
    set_text(object, "cause", jt_guard_cause_name(event->cause));
    json_object_set_new(object, "growth", jt_json_number(event->growth));
    json_object_set_new(object, "cpu", jt_json_number(event->cpu));
    json_object_set_new(object, "headroom", jt_json_number(event->headroom));
    set_text(object, "message", event->message);
    return object;
}

/* A line at the margin could pass for another event. */
static char *indent(const char *message)
{
    g_autofree char *cut = g_strndup(message ? message : "", JT_GUARD_LONGEST_TEXT);
    g_autofree char *printable = jt_text_printable_lines(cut);
    g_auto(GStrv) lines = g_strsplit(g_strchomp(printable), "\n", -1);
    for (char **line = lines; *line; line++)
        g_strchug(*line);
    return g_strjoinv("\n  ", lines);
}

char *jt_guard_event_describe(const JtGuardEvent *event)
{
    g_autofree char *who = jt_identity_describe(event->target);
    g_autofree char *cut = g_strndup(who, JT_GUARD_LONGEST_TEXT);
    g_autofree char *printable = jt_text_printable(cut);
    g_autofree char *message = indent(event->message);
    return g_strdup_printf("%s %s: %s", jt_format_timestamp(event->time).text, printable, message);
}
