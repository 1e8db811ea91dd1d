#include "plugins/guard/reporter.h"

#include "plugins/guard/outlet_file.h"
#include "plugins/guard/outlet_program.h"

#define PROGRAM_SECONDS 10
/* At the end: for the log and the program together, and then for standard error, which gets their complaints. */
#define FLUSH_SECONDS 3
#define LAST_WORDS_SECONDS 1

struct JtReporter {
    JtOutlet *standard_error;
    GPtrArray *json_outlets;
};

static void add_json_outlet(JtReporter *reporter, JtDrain drain)
{
    g_ptr_array_add(reporter->json_outlets, jt_outlet_new(drain, reporter->standard_error));
}

JtReporter *jt_reporter_new(const char *log_path, const char *program, GError **error)
{
    g_autoptr(JtReporter) reporter = g_new(JtReporter, 1);
    reporter->standard_error = jt_outlet_new(jt_drain_to_standard_error(), NULL);
    reporter->json_outlets = g_ptr_array_new();
    JtDrain drain = {0};
    if (program) {
        if (!jt_drain_to_program(program, PROGRAM_SECONDS, &drain, error))
            return NULL;
        add_json_outlet(reporter, drain);
    }
    if (log_path) {
        if (!jt_drain_to_log(log_path, &drain, error))
            return NULL;
        add_json_outlet(reporter, drain);
    }
    return g_steal_pointer(&reporter);
}

void jt_reporter_free(JtReporter *reporter)
{
    JtDeadline deadline = jt_deadline(FLUSH_SECONDS, NULL);
    for (guint i = 0; i < reporter->json_outlets->len; i++)
        jt_outlet_close(reporter->json_outlets->pdata[i], deadline);
    jt_outlet_close(reporter->standard_error, jt_deadline(LAST_WORDS_SECONDS, NULL));
    g_ptr_array_unref(reporter->json_outlets);
    g_free(reporter);
}

static void tell_people(const JtReporter *reporter, const JtGuardEvent *event)
{
    g_autofree char *text = jt_guard_event_describe(event);
    g_autofree char *line = g_strconcat("jittop: ", text, "\n", NULL);
    jt_outlet_put(reporter->standard_error, line);
}

static void tell_programs(const JtReporter *reporter, const JtGuardEvent *event)
{
    g_autoptr(json_t) object = jt_guard_event_json(event);
    g_autofree char *text = jt_json_line(object);
    g_autofree char *line = g_strconcat(text, "\n", NULL);
    for (guint i = 0; i < reporter->json_outlets->len; i++)
        jt_outlet_put(reporter->json_outlets->pdata[i], line);
}

static void take(const JtGuardEvent *event, void *data)
{
    const JtReporter *reporter = data;
    tell_people(reporter, event);
    if (reporter->json_outlets->len)
        tell_programs(reporter, event);
}

JtGuardSink jt_reporter_sink(JtReporter *reporter)
{
    return (JtGuardSink){.take = take, .data = reporter};
}
