#include "core/runtime/guest.h"

#include "core/model/text.h"

#define SPLIT_MARK " <split-"
#define CAP_REASON "Maximum compilation count"
#define CYCLE_REASON "Deopt taken too many times"
#define LONGEST_FAILURE 200

/* Splits have no times, so they are timed by the compiles between them. */
const char *const jt_guest_split_trace[] = {"engine.TraceSplitting", "engine.TraceCompilation", "log.file=FILE", NULL};

char *jt_guest_flags(bool is_embedded, const char *const *options)
{
    const char *unlock = is_embedded ? "-Dpolyglot.engine.AllowExperimentalOptions=true" : "--experimental-options";
    GString *flags = g_string_new(unlock);
    for (; *options; options++) {
        g_string_append(flags, is_embedded ? " -Dpolyglot." : " --");
        g_string_append(flags, *options);
        if (is_embedded && !strchr(*options, '='))
            g_string_append(flags, "=true");
    }
    return g_string_free(flags, FALSE);
}

size_t jt_guest_original_length(const char *name, size_t length)
{
    const char *mark = memmem(name, length, SPLIT_MARK, strlen(SPLIT_MARK));
    return mark ? (size_t)(mark - name) : length;
}

const char *jt_guest_read_source(const char *text, GString *buffer)
{
    if (!text)
        return NULL;
    text += strspn(text, " ");
    const char *end = strchrnul(text, '|');
    while (end > text && end[-1] == ' ')
        end--;
    const char *blank = memrchr(text, ' ', end - text);
    if (blank && g_str_has_prefix(blank, " 0x")) /* the hash of the file */
        end = blank;
    const char *source = jt_buffer_set(buffer, text, end - text);
    return *source && !g_str_equal(source, "n/a") ? source : NULL;
}

/* The text after "a.b.SomeException: ", or NULL. */
static const char *after_exception(const char *text)
{
    size_t length = strcspn(text, " ");
    bool is_label = length > 0 && text[length - 1] == ':' && text[length];
    bool is_class = g_strstr_len(text, (gssize)length, "Exception") || g_strstr_len(text, (gssize)length, "Error");
    return is_label && is_class ? text + length + 1 : NULL;
}

char *jt_guest_shorten_failure(const char *reason)
{
    if (!reason)
        return NULL;
    const char *message = after_exception(reason);
    char *text = g_strndup(message ? message : reason, LONGEST_FAILURE);
    text[strcspn(text, "\r\n")] = '\0';
    char *stop = strstr(text, ". ");
    if (!stop && g_str_has_suffix(text, "."))
        stop = strrchr(text, '.');
    if (stop)
        *stop = '\0';
    return text;
}

void jt_guest_tell_bar(JtJitEvent failure, const JtJitSink *sink)
{
    g_autofree char *reason = jt_guest_shorten_failure(failure.reason);
    const char *cap = jt_after(failure.reason, CAP_REASON);
    JtJitEvent bar = failure;
    bar.kind = JT_JIT_BARRED;
    bar.cause = cap || jt_after(failure.reason, CYCLE_REASON) ? JT_CAUSE_CYCLE : JT_CAUSE_OTHER;
    bar.cap = jt_leading_number(cap);
    bar.reason = reason;
    jt_jit_emit(sink, &bar);
}
