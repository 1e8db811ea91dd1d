#include "core/runtime/subject.h"

#include "core/runtime/process_source.h"

static void open_runtime(JtSubject *subject, const JtRuntime *runtime)
{
    g_assert(subject->count < JT_MOST_RUNTIMES);
    void *state = runtime->open(&subject->context);
    if (!state)
        return;
    for (const char *const *marker = runtime->report.markers; marker && *marker; marker++)
        jt_markers_add(subject->markers, *marker, 1U << subject->count);
    JtOpenRuntime open = {.runtime = runtime, .state = state};
    subject->open[subject->count++] = open;
    if (runtime->read_event_line)
        subject->line_readers[subject->line_reader_count++] = open;
    if (runtime->on_event)
        subject->listeners[subject->listener_count++] = open;
}

static JtSubject *open_runtimes(JtSource *source, JtScrutiny scrutiny, const JtPolicy *policy)
{
    JtSubject *subject = g_new0(JtSubject, 1);
    subject->context = (JtContext){
        .source = source,
        .policy = *policy,
        .scrutiny = scrutiny,
        .events = jt_event_merger_new(source, policy->interval),
    };
    if (jt_source_is_stream(source))
        subject->markers = jt_markers_new();
    for (const JtRuntime *const *runtime = policy->runtimes; *runtime; runtime++) {
        open_runtime(subject, *runtime);
        for (const JtRuntime *const *report = (*runtime)->reports; subject->markers && report && *report; report++)
            open_runtime(subject, *report);
    }
    return subject;
}

JtSubject *jt_subject_new(JtSource *source, const JtPolicy *policy)
{
    return open_runtimes(source, JT_NAMED, policy);
}

static bool identify(const JtSubject *subject)
{
    for (int i = 0; i < subject->count; i++) {
        const JtOpenRuntime *open = &subject->open[i];
        if (open->runtime->identify && open->runtime->identify(open->state))
            return true;
    }
    return false;
}

JtSubject *jt_subject_open_process(pid_t pid, JtScrutiny scrutiny, const JtPolicy *policy, GError **error)
{
    JtSource *source = jt_process_source_open(pid, error);
    if (!source)
        return NULL;
    g_autoptr(JtSubject) subject = open_runtimes(source, scrutiny, policy);
    if (identify(subject)) {
        jt_process_source_identify(source);
        return g_steal_pointer(&subject);
    }
    bool is_anothers = geteuid() != 0 && geteuid() != source->process->status.uid;
    return jt_fail_null(error, JT_ERROR_UNSUPPORTED,
                        "process %d (%s) is not a JVM, and has no probe, Truffle trace or io_uring%s; `jittop "
                        "list` shows what can be watched",
                        pid, source->process->stat.name, is_anothers ? " that this user may read" : "");
}

void jt_subject_free(JtSubject *subject)
{
    for (int i = 0; i < subject->count; i++) {
        const JtOpenRuntime *open = &subject->open[i];
        if (open->runtime->close)
            open->runtime->close(open->state);
    }
    g_clear_pointer(&subject->markers, jt_markers_free);
    jt_event_merger_free(subject->context.events);
    jt_source_free(subject->context.source);
    g_free(subject);
}

static void note_recognised(JtSubject *subject, const char *runtime)
{
    JtIdentity *identity = &subject->context.source->identity;
    subject->recognised = true;
    if (!identity->runtime)
        identity->runtime = g_strdup(runtime);
}

static void take_merged_event(JtJitEvent *event, void *data)
{
    JtSubject *subject = data;
    note_recognised(subject, event->origin->runtime);
    for (int i = 0; i < subject->listener_count; i++) {
        const JtOpenRuntime *open = &subject->listeners[i];
        open->runtime->on_event(open->state, event);
    }
    jt_jit_emit(&subject->plugins, event);
}

static bool refresh(const JtSubject *subject, GError **error)
{
    JtSource *source = subject->context.source;
    if (source->ops->refresh && !source->ops->refresh(source, error))
        return false;
    for (int i = 0; i < subject->count; i++) {
        const JtOpenRuntime *open = &subject->open[i];
        if (open->runtime->refresh && !open->runtime->refresh(open->state, error))
            return false;
    }
    return true;
}

bool jt_subject_begin(JtSubject *subject, JtLook look, JtJitSink sink, GError **error)
{
    JtContext *context = &subject->context;
    look.number = context->look.number + 1;
    context->look = look;
    subject->plugins = sink;
    subject->declared = look.questions;
    JtJitSink merged = {.take = take_merged_event, .data = subject, .kinds = sink.kinds};
    jt_event_merger_begin(context->events, look.now, merged);

    g_autoptr(GError) cause = NULL;
    if (refresh(subject, &cause))
        return true;
    if (jt_error_is(cause, JT_ERROR_GONE))
        context->source->state = JT_TARGET_GONE;
    g_propagate_error(error, g_steal_pointer(&cause));
    return false;
}

/* Every reader that wants the line sees it, since one report can hold another, as a crash log has code heaps. */
static bool take_report_line(JtSubject *subject, const JtLine *line)
{
    guint32 readers = subject->in_report | jt_markers_find(subject->markers, line->text, line->length);
    subject->in_report = 0;
    bool taken = false;
    for (int i = -1; readers && (i = g_bit_nth_lsf(readers, i)) >= 0;) {
        const JtOpenRuntime *open = &subject->open[i];
        JtLineFate fate = open->runtime->report.read(open->state, line);
        if (fate.wants_next)
            subject->in_report |= 1U << i;
        if (fate.taken)
            note_recognised(subject, open->runtime->name);
        taken |= fate.taken;
    }
    return taken;
}

static bool take_line(const JtLine *line, void *data)
{
    JtSubject *subject = data;
    jt_event_merger_note_line(subject->context.events);
    if (take_report_line(subject, line))
        return true;
    for (int i = subject->line_reader_count; i-- > 0;) {
        const JtOpenRuntime *open = &subject->line_readers[i];
        if (open->runtime->read_event_line(open->state, line))
            return true;
    }
    /* Until it is known whose the file is, every runtime must try, whether or not it will be asked anything. */
    unsigned questions = subject->recognised ? subject->context.look.questions : JT_EVERY_QUESTION;
    bool understood = false;
    for (int i = 0; i < subject->count; i++) {
        const JtOpenRuntime *open = &subject->open[i];
        bool is_asked = open->runtime->read_line && open->runtime->lines_answer & questions;
        if (is_asked && open->runtime->read_line(open->state, line)) {
            note_recognised(subject, open->runtime->name);
            understood = true;
        }
    }
    return understood;
}

static bool read_stream(JtSubject *subject, GError **error)
{
    const JtContext *context = &subject->context;
    JtSource *source = context->source;
    JtExtent extent = context->look.one_shot ? JT_TO_THE_END : JT_WHAT_IS_THERE;
    JtLineSink lines = {.take = take_line, .data = subject};
    jt_event_merger_tick(context->events);
    if (!context->look.halted &&
        !source->ops->read(source, extent, &lines, jt_event_merger_sink(context->events), error)) {
        g_prefix_error(error, "cannot read the file: ");
        return false;
    }
    jt_event_merger_note_reading(context->events, extent);
    if (subject->recognised || !context->look.one_shot)
        return true;
    if (source->reading.damage)
        return jt_fail(error, JT_ERROR_MALFORMED, "%s", source->reading.damage);
    return jt_fail(error, JT_ERROR_MALFORMED,
                   "the file holds nothing that jittop reads; `jittop --help` lists the kinds");
}

bool jt_subject_read_events(JtSubject *subject, GError **error)
{
    if (jt_source_is_stream(subject->context.source))
        return read_stream(subject, error);
    if (!subject->context.look.open)
        return true;
    jt_event_merger_tick(subject->context.events);
    /* A guest goes before its host, since its own log outranks what the host sees of it. */
    for (int i = subject->count; i-- > 0;) {
        const JtOpenRuntime *open = &subject->open[i];
        if (open->runtime->read_events)
            open->runtime->read_events(open->state);
    }
    return true;
}

JtSource *jt_subject_take_process(JtSubject *subject)
{
    for (int i = 0; i < subject->count; i++) {
        const JtOpenRuntime *open = &subject->open[i];
        JtSource *found = open->runtime->take_process ? open->runtime->take_process(open->state) : NULL;
        if (found)
            return found;
    }
    return NULL;
}
