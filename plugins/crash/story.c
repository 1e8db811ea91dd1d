#include "plugins/crash/story.h"

#include "core/model/method.h"
#include "core/model/units.h"

#define LONGEST_NAME 76
#define LONGEST_FRAME 200

/* Then it means nothing which thread died. */
static bool comes_from_outside(const JtRow *row)
{
    return jt_crash_word(row, JT_CRASH_CAUSE) == JT_DEATH_SENT_SIGNAL;
}

bool jt_crash_is_about_method(const JtRow *row)
{
    if (comes_from_outside(row))
        return false;
    JtDeathPlace place = jt_crash_word(row, JT_CRASH_PLACE);
    bool may_be_its_thread = place == JT_DIED_IN_COMPILER || place == JT_DIED_SOMEWHERE;
    JtCrashBlame blame = jt_crash_word(row, JT_CRASH_BLAME);
    bool is_suspect = blame == JT_BLAME_COMPILE || blame == JT_BLAME_UNKNOWN;
    return !jt_row_is_null(row, JT_CRASH_METHOD) && (may_be_its_thread || is_suspect);
}

static char *name_compiler(const JtRow *row)
{
    const char *compiler = jt_row_text(row, JT_CRASH_COMPILER);
    return compiler ? g_ascii_strup(compiler, -1) : g_strdup("the compiler");
}

static JtFigure figure(const JtRow *row, int column)
{
    return jt_format(row->schema->columns[column].unit, jt_row_number(row, column));
}

bool jt_crash_was_of_metaspace(const JtRow *row)
{
    const char *error = jt_row_text(row, JT_CRASH_ERROR);
    return error && g_str_has_suffix(error, "Metaspace");
}

/* What follows "the JVM". */
static char *tell_death(const JtRow *row)
{
    const char *error = jt_row_text(row, JT_CRASH_ERROR);
    switch ((JtDeath)jt_crash_word(row, JT_CRASH_CAUSE)) {
    case JT_DEATH_NATIVE_MEMORY:
        return g_strdup("ran out of native memory");
    case JT_DEATH_JAVA_MEMORY:
        return g_strconcat("crashed on an OutOfMemoryError", jt_crash_was_of_metaspace(row) ? " in Metaspace" : "",
                           NULL);
    case JT_DEATH_CODE_CACHE:
        return g_strdup("crashed for lack of room in its code cache");
    case JT_DEATH_MEMORY_CEILING:
        return g_strdup("crashed at a memory ceiling");
    case JT_DEATH_SIGNAL:
        return g_strconcat("crashed with ", error ? error : "a signal", NULL);
    case JT_DEATH_SENT_SIGNAL:
        return g_strconcat("was sent ", error ? error : "a signal", " by another process", NULL);
    case JT_DEATH_INTERNAL_ERROR:
        return g_strdup("crashed on an internal error");
    default:
        return g_strdup("died");
    }
}

/* Empty where it is not known. */
static char *tell_place(const JtRow *row)
{
    const char *thread = jt_row_text(row, JT_CRASH_THREAD);
    JtDeathPlace place = jt_crash_word(row, JT_CRASH_PLACE);
    if (place == JT_DIED_SOMEWHERE || comes_from_outside(row))
        return g_strdup("");
    if (place == JT_DIED_IN_COMPILER)
        return g_strdup(" in its compiler");
    const char *code = place == JT_DIED_IN_COMPILED_CODE ? " in compiled Java code" : " outside its compiler";
    return thread ? g_strdup_printf("%s, in the thread %s", code, thread) : g_strdup(code);
}

/* That of an internal error is only the code that reports it. */
static void add_frame(GString *text, const JtRow *row, int longest)
{
    const char *frame = jt_row_text(row, JT_CRASH_FRAME);
    if (!frame || jt_crash_word(row, JT_CRASH_CAUSE) != JT_DEATH_SIGNAL)
        return;
    g_autofree char *start = g_utf8_substring(frame, 0, MIN(g_utf8_strlen(frame, -1), longest));
    g_string_append_printf(text, ", at %s%s", start, strlen(start) < strlen(frame) ? "…" : "");
}

static const char *why_unknown(const JtRow *row)
{
    if (jt_row_number(row, JT_CRASH_EXCERPT) > 0)
        return "this is too little of its hs_err file to tell why";
    return "its hs_err file does not show what is to blame";
}

char *jt_crash_gist(const JtRow *row)
{
    JtCrashBlame blame = jt_crash_word(row, JT_CRASH_BLAME);
    g_autofree char *death = tell_death(row);
    GString *text = g_string_new(NULL);
    if (jt_crash_is_about_method(row)) {
        g_autofree char *compiler = name_compiler(row);
        g_autofree char *name = jt_method_shorten(jt_row_name(row), LONGEST_NAME);
        if (blame == JT_BLAME_MACHINE)
            g_string_printf(text, "the machine had no memory left, and the JVM died in a small compile, of %s", name);
        else
            g_string_printf(text, "the JVM %s while %s compiled %s", death, compiler, name);
    } else if (blame == JT_BLAME_MACHINE) {
        g_string_printf(text, "the machine had no memory left, and the JVM %s", death);
    } else if (blame == JT_BLAME_JIT && jt_crash_word(row, JT_CRASH_CAUSE) == JT_DEATH_NATIVE_MEMORY) {
        g_string_printf(text, "the JVM %s, of which its compiler had taken much", death);
    } else {
        g_autofree char *place = tell_place(row);
        g_string_printf(text, "the JVM %s%s", death, place);
        add_frame(text, row, LONGEST_NAME);
    }
    if (blame == JT_BLAME_COMPILE && jt_crash_word(row, JT_CRASH_CAUSE) == JT_DEATH_UNKNOWN)
        g_string_append(text, ", though this file cannot rule out a machine with no memory left");
    if (blame == JT_BLAME_UNKNOWN)
        g_string_append_printf(text, ", but %s", why_unknown(row));
    return g_string_free(text, FALSE);
}

static void add_error(GString *text, const JtRow *row)
{
    JtDeath cause = jt_crash_word(row, JT_CRASH_CAUSE);
    if (cause == JT_DEATH_UNKNOWN)
        g_string_append(text, "; the file does not say how");
    if (cause == JT_DEATH_MEMORY_CEILING)
        g_string_append_printf(text, " of %s", figure(row, JT_CRASH_CEILING).text);
    else if (cause != JT_DEATH_SIGNAL && !comes_from_outside(row) && !jt_row_is_null(row, JT_CRASH_ERROR))
        g_string_append_printf(text, ": %s", jt_row_text(row, JT_CRASH_ERROR));
    if (!jt_row_is_null(row, JT_CRASH_REQUEST))
        g_string_append_printf(text, " (%s)", figure(row, JT_CRASH_REQUEST).text);
    add_frame(text, row, LONGEST_FRAME);
}

static void add_memory_left(GString *text, const JtRow *row)
{
    if (!jt_row_is_null(row, JT_CRASH_MACHINE_LEFT))
        g_string_append_printf(text, "; the machine had %s of %s left", figure(row, JT_CRASH_MACHINE_LEFT).text,
                               figure(row, JT_CRASH_MACHINE_SIZE).text);
    if (!jt_row_is_null(row, JT_CRASH_CONTAINER_LIMIT) && !jt_row_is_null(row, JT_CRASH_CONTAINER_USED))
        g_string_append_printf(text, "; the container used %s of its %s", figure(row, JT_CRASH_CONTAINER_USED).text,
                               figure(row, JT_CRASH_CONTAINER_LIMIT).text);
}

static void add_compile(GString *text, const JtRow *row)
{
    g_autofree char *compiler = name_compiler(row);
    g_string_append_printf(text, "%s was being compiled by %s", jt_row_name(row), compiler);
    if (!jt_row_is_null(row, JT_CRASH_OSR_BCI))
        g_string_append_printf(text, " (OSR at %s)", figure(row, JT_CRASH_OSR_BCI).text);
    if (!jt_row_is_null(row, JT_CRASH_AGE))
        g_string_append_printf(text, " for at least %s", figure(row, JT_CRASH_AGE).text);
}

static void add_inlined(GString *text, const JtRow *row)
{
    const JtTable *calls = jt_crash_inlined(row);
    if (jt_table_length(calls) == 0)
        return;
    g_string_append_printf(text, "; the compile had inlined %s", jt_row_name(jt_table_row(calls, 0)));
    if (jt_row_number(row, JT_CRASH_INLINED) > 1)
        g_string_append_printf(text, " and %.0f more", jt_row_number(row, JT_CRASH_INLINED) - 1);
}

char *jt_crash_evidence(const JtRow *row)
{
    bool is_of_memory = jt_crash_word(row, JT_CRASH_CAUSE) == JT_DEATH_NATIVE_MEMORY;
    bool is_about_method = jt_crash_is_about_method(row);
    g_autofree char *death = tell_death(row);
    g_autofree char *place = tell_place(row);
    GString *text = g_string_new(NULL);
    if (is_about_method) {
        add_compile(text, row);
        g_string_append(text, " when ");
    }
    bool is_place_told = is_about_method && jt_crash_word(row, JT_CRASH_PLACE) == JT_DIED_IN_COMPILER;
    g_string_append_printf(text, "the JVM %s%s", death, is_place_told ? "" : place);
    add_error(text, row);
    add_inlined(text, row);
    if (!is_of_memory)
        return g_string_free(text, FALSE);
    add_memory_left(text, row);
    if (!is_about_method && !jt_row_is_null(row, JT_CRASH_METHOD)) {
        g_string_append(text, "; ");
        add_compile(text, row);
        g_string_append(text, ", which is too little to blame");
    }
    return g_string_free(text, FALSE);
}
