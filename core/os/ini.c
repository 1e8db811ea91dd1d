#include "core/os/ini.h"

#include "core/model/text.h"
#include "core/os/io.h"

#include <errno.h>
#include <fcntl.h>
#include <ini.h>
#include <string.h>

typedef struct {
    char *cursor;
    int line;
    JtIniHandler handler;
    void *data;
    GError *error;
} Reader;

/* Feeds inih lines without their indentation, which it would take for a continuation. */
static char *next_line(char *buffer, int size, void *stream)
{
    Reader *reader = stream;
    if (reader->error)
        return NULL;
    char *line = jt_next_line(&reader->cursor);
    if (!line)
        return NULL;
    reader->line++;
    g_strchug(line);
    if (g_strlcpy(buffer, line, size) + 2 >= (size_t)size && *line != '#' && *line != ';')
        return jt_fail_null(&reader->error, JT_ERROR_USAGE, "the line is longer than %d characters", size - 3);
    return buffer;
}

static int handle(void *data, const char *section, const char *name, const char *value)
{
    Reader *reader = data;
    g_autofree char *lower = g_strstrip(g_ascii_strdown(section, -1));
    g_autofree char *bare = g_strdup(value);
    const char *comment = strstr(bare, " # ");
    if (comment)
        bare[comment - bare] = '\0';
    size_t length = strlen(g_strchomp(bare));
    bool quoted = length >= 2 && strchr("\"'", *bare) && strchr(bare + 1, *bare) == bare + length - 1;
    if (quoted)
        bare[length - 1] = '\0';
    reader->handler(lower, name, bare + quoted, reader->data, &reader->error);
    return 1;
}

bool jt_ini_read(const char *path, JtIniHandler handler, void *data, GError **error)
{
    size_t length = 0;
    g_auto(JtFd) fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    g_autofree char *text = fd < 0 ? NULL : jt_read_fd(fd, JT_INI_MAX_SIZE + 1, &length);
    if (!text)
        return jt_fail(error, jt_error_from_errno(errno), "cannot read %s: %s", path, g_strerror(errno));
    if (length > JT_INI_MAX_SIZE)
        return jt_fail(error, JT_ERROR_USAGE, "%s is larger than the limit of 1 MiB", path);
    if (strlen(text) != length)
        return jt_fail(error, JT_ERROR_USAGE, "%s is UTF-16 or binary; save it as UTF-8", path);
    return jt_ini_parse(text, path, handler, data, error);
}

bool jt_ini_parse(char *text, const char *path, JtIniHandler handler, void *data, GError **error)
{
    for (char *at = text; (at = strchr(at, '\r')); at++)
        *at = at[1] == '\n' ? ' ' : '\n';
    Reader reader = {.cursor = text, .handler = handler, .data = data};
    int bad_line = ini_parse_stream(next_line, &reader, handle, &reader);
    g_autoptr(GError) cause = reader.error;
    if (bad_line)
        return jt_fail(error, JT_ERROR_USAGE, "%s:%d: expected `[section]` or `name = value`", path, bad_line);
    return !cause || jt_fail(error, JT_ERROR_USAGE, "%s:%d: %s", path, reader.line, cause->message);
}
