#include "plugins/guard/scribe.h"

/* A disk that has fallen this far behind has stalled. */
#define MOST_WAITING 1000

struct JtScribe {
    const JtGuardPlan *plan;
    const JtIdentity *target;
    const JtApplication *application;
    JtProcess process; /* a copy that borrows the descriptor, since the ward refreshes its own */
    GThreadPool *writer;
    atomic_bool has_failed;
};

typedef struct {
    JtNoteKind kind;
    char *method;
    double growth;
} Note;

static bool store(const JtScribe *scribe, const Note *note, GError **error)
{
    if (note->kind == JT_NOTE_SUSPECT)
        return jt_offenders_suspect(scribe->application, &scribe->process, note->method, note->growth, error);
    if (note->kind == JT_NOTE_STOPPED)
        return jt_offenders_add_stopped(scribe->application, note->method, note->growth, error);
    jt_offenders_acquit(scribe->application, &scribe->process, note->method);
    return true;
}

static void write_note(void *data, void *owner)
{
    Note *note = data;
    JtScribe *scribe = owner;
    g_autoptr(GError) cause = NULL;
    if (!store(scribe, note, &cause) && !scribe->has_failed) {
        g_autofree char *message = g_strdup_printf("cannot remember %s: %s", note->method, cause->message);
        JtGuardEvent event = jt_guard_event(JT_GUARD_REFUSED, scribe->target, message);
        event.method = note->method;
        jt_guard_tell(scribe->plan, &event);
        scribe->has_failed = true;
    }
    g_free(note->method);
    g_free(note);
}

JtScribe *jt_scribe_new(const JtGuardPlan *plan, const JtIdentity *target, const JtApplication *application,
                        const JtProcess *process)
{
    JtScribe *scribe = g_new(JtScribe, 1);
    *scribe = (JtScribe){.plan = plan, .target = target, .application = application, .process = *process};
    scribe->writer = g_thread_pool_new(write_note, scribe, 1, FALSE, NULL);
    return scribe;
}

void jt_scribe_free(JtScribe *scribe)
{
    g_thread_pool_free(scribe->writer, FALSE, TRUE);
    g_free(scribe);
}

void jt_scribe_note(JtScribe *scribe, JtNoteKind kind, const char *method, double growth)
{
    if (scribe->plan->mode == JT_DRY_RUN || g_thread_pool_unprocessed(scribe->writer) >= MOST_WAITING)
        return;
    Note *note = g_new(Note, 1);
    *note = (Note){.kind = kind, .method = g_strdup(method), .growth = growth};
    g_thread_pool_push(scribe->writer, note, NULL);
}

bool jt_scribe_has_failed(const JtScribe *scribe)
{
    return scribe->has_failed;
}
