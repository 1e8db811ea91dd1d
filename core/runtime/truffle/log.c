#include "core/runtime/truffle/log.h"

#include "core/model/text.h"
#include "core/model/units.h"

#include <string.h>

#define DIGITS "0123456789"
#define COMPILED_MARK " <opt>"
#define POLY_EVENT "[poly-event]"
/* A name is padded to this width. */
#define NAME_WIDTH 50
#define STARTS(text, word) (strncmp(text, word, strlen(word)) == 0)

const JtOrigin jt_from_truffle_log = {
    .route = JT_BY_GUEST_LOG,
    .runtime = JT_TRUFFLE,
    .timing = JT_TIMED_BY_LINE,
    .rank = 3,
    .guest = true,
    .vouches = JT_JIT(INVALIDATED) | JT_JIT(FAILED) | JT_JIT(TRAPPED),
};

void jt_truffle_log_init(JtTruffleLog *log)
{
    *log = (JtTruffleLog){
        .name = g_string_new(NULL),
        .instance = g_string_new(NULL),
        .reason = g_string_new(NULL),
        .source = g_string_new(NULL),
        .failed = g_string_new(NULL),
        .node = g_string_new(NULL),
        .time = NAN,
    };
}

void jt_truffle_log_clear(JtTruffleLog *log)
{
    g_string_free(log->name, TRUE);
    g_string_free(log->instance, TRUE);
    g_string_free(log->reason, TRUE);
    g_string_free(log->source, TRUE);
    g_string_free(log->failed, TRUE);
    g_string_free(log->node, TRUE);
}

static JtJitEvent event_of(JtJitKind kind)
{
    return jt_jit_event(kind, &jt_from_truffle_log, NAN);
}

static const char *skip_blanks(const char *text)
{
    return text + strspn(text, " \t");
}

static const char *trimmed(GString *buffer, const char *start, const char *end)
{
    while (end > start && end[-1] == ' ')
        end--;
    return jt_buffer_set(buffer, start, end - start);
}

/* A name can hold a bar or end in one, so it runs to the first bar that a known field follows. */
static const char *find_fields(const char *name)
{
    static const char *const keys[] = {"AST",    "Tier", "Time",  "UTC",   "Invalidated",
                                       "Reason", "Src",  "Calls", "Count", "Source"};
    for (const char *bar = strchr(name, '|'); bar; bar = strchr(bar + 1, '|'))
        for (size_t i = 0; i < G_N_ELEMENTS(keys); i++)
            if (bar[1] == keys[i][0] && STARTS(bar + 1, keys[i]))
                return bar;
    const char *blank_field = strstr(name, " | ");
    return blank_field ? blank_field + 1 : strchr(name, '\0');
}

/* A deopt's first field can be blank. Its bar stands apart from the name, or after the name's full width. */
static const char *before_blank_field(const char *name, const char *fields)
{
    const char *end = fields;
    while (end > name && end[-1] == ' ')
        end--;
    if (end == fields || end - name < 2 || end[-1] != '|')
        return fields;
    return end[-2] == ' ' || end - name > NAME_WIDTH ? end - 1 : fields;
}

/* Before version 20, a name says whether the target has code at that moment. */
static void drop_state(GString *name)
{
    char *mark = name->len && name->str[name->len - 1] == '>' ? strstr(name->str, COMPILED_MARK) : NULL;
    if (mark)
        g_string_erase(name, mark - name->str, strlen(COMPILED_MARK));
}

/* Only a blank parts the reason from the name. */
static const char *read_refusal(const char *text, JtJitEvent *event)
{
    static const char *const reasons[] = {"Not enough budget", "Target too big", "Recursive split",
                                          "Split not possible"};
    for (size_t i = 0; i < G_N_ELEMENTS(reasons); i++) {
        if (!STARTS(text, reasons[i]))
            continue;
        event->reason = reasons[i];
        event->cause = i == 0 ? JT_CAUSE_BUDGET : JT_CAUSE_OTHER;
        text += strlen(reasons[i]);
        text = skip_blanks(text + strspn(text, ".:"));
        const char *sign = text + strspn(text, DIGITS);
        return i < 2 && STARTS(sign, " > ") ? sign + 3 + strspn(sign + 3, DIGITS) : text;
    }
    return text;
}

/* A split counts for the original, whichever copy it is made from. */
static const char *read_original(JtTruffleLog *log, const char *name, const char *end)
{
    trimmed(log->name, name, name + jt_guest_original_length(name, end - name));
    drop_state(log->name);
    return log->name->str;
}

/* The label ends with the calls that the site has made. The engine splits during a call, and a language before any. */
static JtCause find_cause_of_split(const char *label, const char *end)
{
    const char *first = memchr(label, '-', end - label);
    const char *last = memrchr(label, '-', end - label);
    if (first == last)
        return JT_CAUSE_OTHER;
    return jt_leading_number(last + 1) == 0 ? JT_CAUSE_FORCED : JT_CAUSE_POLYMORPHISM;
}

static void count_split(JtTruffleLog *log, double number)
{
    if (number == 0 && log->splits > 0) {
        log->run++;
        log->time = NAN;
    }
    log->splits = number;
    log->has_split = true;
}

static void read_split(JtTruffleLog *log, const char *text, const JtJitSink *sink)
{
    JtJitEvent event = event_of(STARTS(text, "failed ") ? JT_JIT_SPLIT_REFUSED : JT_JIT_SPLIT);
    if (event.kind == JT_JIT_SPLIT_REFUSED) {
        text = read_refusal(skip_blanks(text + strlen("failed ")), &event);
    } else {
        const char *label = text;
        text = strchrnul(label, ' ');
        event.id = jt_leading_number(label);
        if (isnan(event.id))
            return;
        event.cause = find_cause_of_split(label, text);
        count_split(log, event.id);
    }
    text = skip_blanks(text);
    const char *fields = find_fields(text);
    if (!*fields)
        return;
    const char *site = jt_after(fields, "|SourceSection");
    event.method = read_original(log, text, fields);
    event.site = site && !g_str_equal(skip_blanks(site), "<Unknown>") ? skip_blanks(site) : NULL;
    jt_jit_emit(sink, &event);
}

/* One line names the node. Those after it name the call targets that are to be split for it, up its chain of callers.
 */
static void read_poly_event(JtTruffleLog *log, const char *text, const JtJitSink *sink)
{
    static const char source[] = "Polymorphic event! Source: ";
    static const char marked[] = "Set needs split to true";
    static const char inherited[] = " via parent";
    if (STARTS(text, source)) {
        text += strlen(source);
        jt_buffer_set(log->node, text, strcspn(text, "@ "));
        return;
    }
    if (!STARTS(text, marked) || log->node->len == 0)
        return;
    text += strlen(marked);
    text = skip_blanks(STARTS(text, inherited) ? text + strlen(inherited) : text);
    JtJitEvent event = event_of(JT_JIT_POLYMORPHIC);
    event.method = read_original(log, text, strchr(text, '\0'));
    event.class = log->node->str;
    jt_jit_emit(sink, &event);
}

void jt_truffle_log_reach(JtTruffleLog *log, double time, const JtJitSink *sink)
{
    if (isnan(time))
        return;
    JtJitEvent span = event_of(JT_JIT_SPLIT_SPAN);
    span.time = time;
    span.seconds = time >= log->time ? time - log->time : NAN;
    if (log->has_split)
        jt_jit_emit(sink, &span);
    log->has_split = false;
    log->time = time;
}

static double read_clock(JtTruffleLog *log, const char *fields)
{
    const char *nanoseconds = jt_after(fields, "|Timestamp ");
    const char *utc = nanoseconds ? NULL : jt_after(fields, "|UTC ");
    const size_t length = sizeof log->minute - 1;
    if (nanoseconds || utc)
        log->is_utc = utc != NULL;
    if (!utc || strnlen(utc, length + 1) <= length)
        return jt_leading_number(nanoseconds) / 1e9;
    if (memcmp(utc, log->minute, length) != 0) {
        g_autofree char *whole = g_strconcat(memcpy(log->minute, utc, length), ":00Z", NULL);
        gint64 microseconds = jt_parse_timestamp(whole);
        log->minute_seconds = microseconds ? (double)microseconds / G_USEC_PER_SEC : NAN;
    }
    return log->minute_seconds + jt_leading_number(utc + length + 1);
}

/* A reason can hold bars too: it runs to the clock, or to the end of the line. */
static const char *read_reason(JtTruffleLog *log, const char *fields)
{
    const char *reason = jt_after(fields, "|Reason");
    if (!reason)
        return NULL;
    reason += strspn(reason, ": ");
    const char *clock = strstr(reason, "|Timestamp ");
    clock = clock ? clock : strstr(reason, "|UTC ");
    return trimmed(log->reason, reason, clock ? clock : strchr(reason, '\0'));
}

/* Before version 20 the field is `Source`, and that of an invalidation is the assumption. */
static const char *read_source(JtTruffleLog *log, const char *fields, JtJitKind kind)
{
    const char *last = strrchr(fields, '|'); /* where it mostly is */
    const char *source = STARTS(last, "|Src ") ? last + strlen("|Src ") : jt_after(fields, "|Src ");
    if (!source && kind == JT_JIT_COMPILED)
        source = jt_after(fields, "|Source ");
    return jt_guest_read_source(source, log->source);
}

/* Reads `engine=E id=I NAME`, and returns the fields that follow. */
static const char *read_target(JtTruffleLog *log, const char *text, JtJitEvent *event)
{
    const char *numbers = text;
    while (STARTS(text, "engine=") || STARTS(text, "id="))
        text = skip_blanks(strchrnul(text, ' '));
    const char *fields = find_fields(text);
    const char *end = event->kind == JT_JIT_TRAPPED ? before_blank_field(text, fields) : fields;
    event->method = trimmed(log->name, text, end);
    drop_state(log->name);
    trimmed(log->instance, numbers, text);
    if (log->run)
        g_string_append_printf(log->instance, " run=%u", log->run + 1);
    event->instance = log->instance->str;
    return fields;
}

/* JT_JIT_KINDS for a verb that is of no interest. */
static JtJitKind kind_of(const char *verb)
{
    if (STARTS(verb, "done "))
        return JT_JIT_COMPILED;
    if (STARTS(verb, "deopt "))
        return JT_JIT_TRAPPED;
    if (STARTS(verb, "inv"))
        return JT_JIT_INVALIDATED;
    return STARTS(verb, "fail") ? JT_JIT_FAILED : JT_JIT_KINDS;
}

static void read_compile(JtJitEvent *event, const char *fields)
{
    const char *size = jt_after(fields, "|CodeSize ");
    event->code_size = jt_leading_number(size);
    event->seconds = jt_leading_number(jt_after(fields, "|Time ")) / 1000;
    if (jt_after(size, "|CompId ")) /* which came in 25.0, after the cap */
        event->cap = JT_GUEST_USUAL_CAP;
}

/* Only a failure for good is logged as one. `opt fail` heads a stack trace, and can repeat the `opt failed` before it.
 */
static void tell_failure(JtTruffleLog *log, JtJitEvent *event, const char *verb, const JtJitSink *sink)
{
    bool is_trace = STARTS(verb, "fail ");
    bool repeats = is_trace && g_string_equal(log->failed, log->name);
    g_string_assign(log->failed, is_trace ? "" : event->method);
    if (repeats)
        return;
    JtJitEvent failure = *event;
    event->cause = JT_CAUSE_PERMANENT;
    jt_jit_emit(sink, event);
    log->awaits_cause = is_trace && !failure.reason;
    if (!log->awaits_cause)
        jt_guest_tell_bar(failure, sink);
}

static void read_opt(JtTruffleLog *log, const char *verb, const JtJitSink *sink)
{
    double time = read_clock(log, verb);
    jt_truffle_log_reach(log, time, sink);
    JtJitKind kind = kind_of(verb);
    if (kind == JT_JIT_KINDS)
        return;
    JtJitEvent event = event_of(kind);
    const char *fields = read_target(log, skip_blanks(strchrnul(verb, ' ')), &event);
    if (!*fields)
        return;
    event.compiler = JT_GUEST_COMPILER;
    event.time = time;
    event.tier = jt_leading_number(jt_after(fields, "|Tier "));
    event.source = read_source(log, fields, kind);
    if (kind == JT_JIT_COMPILED)
        read_compile(&event, fields);
    else
        event.reason = read_reason(log, fields);
    if (kind == JT_JIT_FAILED)
        tell_failure(log, &event, verb, sink);
    else
        jt_jit_emit(sink, &event);
}

static void read_cause(const JtTruffleLog *log, const char *line, const JtJitSink *sink)
{
    JtJitEvent failure = event_of(JT_JIT_FAILED);
    failure.method = log->name->str;
    failure.instance = log->instance->str;
    failure.reason = line;
    jt_guest_tell_bar(failure, sink);
}

bool jt_truffle_log_line(JtTruffleLog *log, const char *line, const JtJitSink *sink)
{
    const char *bracket = strchr(line, '[');
    if (!bracket && !log->awaits_cause)
        return false;
    const char *text = STARTS(line, "[engine] ") ? line + strlen("[engine] ") : jt_after(bracket, "[engine] ");
    text = text ? text : jt_after(bracket, "[truffle] ");
    if (log->awaits_cause && !text && !*skip_blanks(line))
        return false;
    if (log->awaits_cause && !text)
        read_cause(log, line, sink);
    log->awaits_cause = false;
    if (!text)
        return false;
    if (STARTS(text, "split "))
        read_split(log, skip_blanks(text + strlen("split ")), sink);
    else if (STARTS(text, "opt "))
        read_opt(log, skip_blanks(text + strlen("opt ")), sink);
    else if (STARTS(text, POLY_EVENT))
        read_poly_event(log, skip_blanks(text + strlen(POLY_EVENT)), sink);
    else
        return false;
    return true;
}
