#include "core/runtime/hotspot/logs/logcompilation.h"

#include "core/model/text.h"
#include "core/os/sandbox.h"
#include "core/runtime/hotspot/logs/compilation_xml.h"
#include "core/runtime/hotspot/logs/xml_bytes.h"

#include <expat.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define SLICE (256 << 10)
/* Less, since the rest of a slice is read again after each log. */
#define SLICE_BETWEEN_LOGS 4096
#define DEEPEST 1024
#define LONGEST_TOKEN (16 << 20)
#define MOST_THREADS 256
#define ROOT "<hotspot_log "
#define ROOT_END "</hotspot_log>"
#define MADE_UP_ROOT "<compilation_log>"

typedef struct {
    JtJitReader reader;
    int fd;
    char *directory;
    XML_Parser parser;
    JtCompilationXml *xml;
    const JtJitSink *sink; /* while it reads */
    off_t offset;
    double progress_at;         /* the offset when the parser last reported anything */
    unsigned long lines_before; /* that the parser has not been given, or has forgotten */
    int depth;
    bool is_main, ended, stopped;
    bool merging;         /* the threads' tasks have begun in the main log */
    GPtrArray *announced; /* the paths of threads' files that have not been looked for */
    GPtrArray *threads;   /* of JtJitReader */
} Log;

static bool holds(const char *start, size_t length, const char *text)
{
    return memmem(start, length, text, strlen(text)) != NULL;
}

/* The first tag, if only blanks and stray bytes stand before it. */
static const char *first_element(const char *start, size_t length)
{
    const char *tag = memchr(start, '<', length);
    for (const char *at = start; tag && at < tag; at++)
        if (g_ascii_isgraph(*at))
            return NULL;
    return tag;
}

/* A whole log may have a title above it. Part of one must start with a tag, or it may be a quotation in another. */
bool jt_is_logcompilation(const char *start, size_t length)
{
    static const char *const parts[] = {
        "<hotspot_log",         "<start_compile_thread",    "<task compile_id=",
        "<nmethod compile_id=", "<task_queued compile_id=", "<uncommon_trap thread=",
    };
    if (holds(start, length, "\n" ROOT "version="))
        return true;
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++)
        if (holds(start, length, parts[i]))
            return first_element(start, length) != NULL;
    return false;
}

static void stop(Log *log, const char *why)
{
    if (!log->stopped) {
        g_free(log->reader.damage);
        log->reader.damage = g_strdup_printf("reading stopped at line %lu of the log: %s",
                                             XML_GetCurrentLineNumber(log->parser) + log->lines_before, why);
    }
    log->stopped = true;
    XML_StopParser(log->parser, XML_FALSE);
}

static void on_open(void *data, const char *element, const char **attributes)
{
    Log *log = data;
    log->progress_at = (double)log->offset;
    if (++log->depth > DEEPEST)
        stop(log, "it nests too deep");
    log->merging |= log->is_main && log->depth == 2 && g_str_equal(element, "compilation_log");
    const char *path =
        log->depth <= 3 && g_str_equal(element, "thread_logfile") ? jt_xml_attribute(attributes, "filename") : NULL;
    if (path && log->is_main && log->announced->len + log->threads->len < MOST_THREADS)
        g_ptr_array_add(log->announced, g_strdup(path));
    if (!log->merging || log->threads->len == 0) /* or they have been read already */
        jt_compilation_xml_open(log->xml, element, attributes, log->sink);
}

static void on_close(void *data, const char *element)
{
    Log *log = data;
    log->ended = --log->depth == 0;
    jt_compilation_xml_close(log->xml, element, log->sink);
}

static void on_text(void *data, const char *text, int length)
{
    Log *log = data;
    log->progress_at = (double)log->offset;
    jt_compilation_xml_text(log->xml, text, length);
}

/* Without a document type there is no entity, inside the file or outside. */
static void on_document_type(void *data, G_GNUC_UNUSED const char *name, G_GNUC_UNUSED const char *system,
                             G_GNUC_UNUSED const char *public, G_GNUC_UNUSED int subset)
{
    stop(data, "HotSpot writes no DOCTYPE, and jittop reads none");
}

static void listen_to_parser(Log *log)
{
    XML_SetUserData(log->parser, log);
    XML_SetElementHandler(log->parser, on_open, on_close);
    XML_SetCharacterDataHandler(log->parser, on_text);
    XML_SetStartDoctypeDeclHandler(log->parser, on_document_type);
}

/* Where the parser starts in the file's first bytes. A document type is left for it to refuse. */
static char *begin_file(Log *log, char *bytes, size_t length)
{
    size_t telling = MIN(length, JT_TELLING_BYTES);
    char *root = memmem(bytes, telling, "<hotspot_log", strlen("<hotspot_log"));
    char *type = memmem(bytes, telling, "<!DOCTYPE", strlen("<!DOCTYPE"));
    log->is_main = root != NULL;
    if (root)
        return type && type < root ? type : root;
    XML_Parse(log->parser, MADE_UP_ROOT, strlen(MADE_UP_ROOT), false);
    return bytes;
}

/* The same after the end of a log, which that of the next JVM may follow. NULL if it does not start in these bytes. */
static char *begin_next_log(Log *log, char *bytes, size_t length)
{
    char *root = memmem(bytes, length, ROOT, strlen(ROOT));
    if (!root)
        return NULL;
    log->lines_before += XML_GetCurrentLineNumber(log->parser) - 1;
    XML_ParserReset(log->parser, "UTF-8");
    listen_to_parser(log);
    jt_compilation_xml_end_run(log->xml);
    g_ptr_array_set_size(log->announced, 0);
    log->is_main = true;
    log->ended = false;
    log->merging = false;
    return root;
}

/* A slice ends with a line, so that no tag or character is split, and at the latest with its log. */
static size_t measure_slice(const char *bytes, size_t length)
{
    const char *end = memmem(bytes, length, ROOT_END, strlen(ROOT_END));
    if (end)
        return end + strlen(ROOT_END) - bytes;
    const char *newline = memrchr(bytes, '\n', length);
    return newline ? (size_t)(newline + 1 - bytes) : length;
}

/* Whether there was anything to read. */
static bool read_slice(Log *log)
{
    g_autofree char *buffer = g_malloc(SLICE);
    ssize_t count = log->stopped ? 0 : pread(log->fd, buffer, log->ended ? SLICE_BETWEEN_LOGS : SLICE, log->offset);
    if (count <= 0)
        return false;
    size_t taken = measure_slice(buffer, count);
    size_t length = jt_xml_clean(buffer, taken);
    char *start = buffer;
    if (log->offset == 0)
        start = begin_file(log, buffer, length);
    else if (log->ended)
        start = begin_next_log(log, buffer, length);
    log->offset += (off_t)taken;
    for (const char *at = buffer; at < (start ? start : buffer + length); at++)
        log->lines_before += *at == '\n';
    if (!start)
        return true;
    if (XML_Parse(log->parser, start, (int)(buffer + length - start), false) == XML_STATUS_ERROR && !log->ended)
        stop(log, XML_ErrorString(XML_GetErrorCode(log->parser)));
    else if ((double)log->offset - log->progress_at > LONGEST_TOKEN)
        stop(log, "a tag is longer than the limit of 16M");
    return true;
}

/* The log is not trusted, so only a file with a name of HotSpot's is opened. */
static void open_threads(Log *log)
{
    for (guint i = 0; log->directory && !log->merging && i < log->announced->len; i++) {
        g_autofree char *name = g_path_get_basename(log->announced->pdata[i]);
        g_autofree char *beside = g_build_filename(log->directory, name, NULL);
        if (!g_regex_match_simple("^hs_c\\d+_pid\\d+\\.log$", name, G_REGEX_RAW, 0))
            continue;
        int fd = jt_sandbox_reopen(open(beside, O_PATH | O_NOFOLLOW | O_CLOEXEC), O_RDONLY);
        fd =
            fd >= 0 ? fd : jt_sandbox_reopen(open(log->announced->pdata[i], O_PATH | O_NOFOLLOW | O_CLOEXEC), O_RDONLY);
        if (fd >= 0)
            g_ptr_array_add(log->threads, jt_logcompilation_new(fd, NULL));
    }
    g_ptr_array_set_size(log->announced, 0);
}

static void read_log(JtJitReader *reader, const JtDeadline *deadline, const JtJitSink *sink)
{
    Log *log = (Log *)reader;
    struct stat about = {0};
    bool more = true;
    log->sink = sink;
    while (more && !jt_deadline_passed(deadline))
        more = read_slice(log);
    fstat(log->fd, &about);
    reader->size = (double)about.st_size;
    reader->done = more ? MIN((double)log->offset, reader->size - 1) : reader->size;
    if (more)
        return;
    open_threads(log);
    for (guint i = 0; i < log->threads->len; i++) {
        JtJitReader *thread = log->threads->pdata[i];
        thread->read(thread, deadline, sink);
        reader->done += thread->done;
        reader->size += thread->size;
    }
    if (log->stopped || !log->is_main)
        return;
    g_clear_pointer(&reader->damage, g_free);
    if (!log->ended)
        reader->damage =
            g_strdup_printf("the log breaks off at line %lu, as it does while its JVM runs or after a kill%s",
                            XML_GetCurrentLineNumber(log->parser) + log->lines_before,
                            log->merging || log->threads->len || !log->directory
                                ? ""
                                : "; for its inlining, put that JVM's /tmp/hs_c*.log files beside it");
}

static void free_log(JtJitReader *reader)
{
    Log *log = (Log *)reader;
    XML_ParserFree(log->parser);
    jt_compilation_xml_free(log->xml);
    g_ptr_array_unref(log->announced);
    g_ptr_array_unref(log->threads);
    close(log->fd);
    g_free(log->directory);
    g_free(log);
}

static XML_Parser new_parser(void)
{
    static const XML_Memory_Handling_Suite never_failing = {g_malloc, g_realloc, g_free};
    return XML_ParserCreate_MM("UTF-8", &never_failing, NULL);
}

JtJitReader *jt_logcompilation_new(int fd, const char *directory)
{
    Log *log = g_new(Log, 1);
    *log = (Log){{read_log, free_log},
                 fd,
                 g_strdup(directory),
                 new_parser(),
                 jt_compilation_xml_new(),
                 .announced = g_ptr_array_new_with_free_func(g_free),
                 .threads = g_ptr_array_new_with_free_func((GDestroyNotify)jt_jit_reader_free)};
    listen_to_parser(log);
    return &log->reader;
}
