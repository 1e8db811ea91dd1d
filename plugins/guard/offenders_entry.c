#include "plugins/guard/offenders_entry.h"

#include "core/model/json.h"
#include "core/model/method.h"
#include "core/os/io.h"
#include "core/runtime/exclusion.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#define FORMAT 1
#define DIGEST_LENGTH 16
#define LONGEST_NAME 1024
#define LONGEST_METHOD 2048
/* Room for the longest texts, with every byte escaped. */
#define LARGEST_FILE (32 << 10)

static const char *const offence_names[] = {[JT_OFFENCE_STOPPED] = "stopped", [JT_OFFENCE_KILLED] = "killed"};

const char *jt_offence_name(JtOffence offence)
{
    return offence_names[offence];
}

/* Takes over `parts`. As JSON, no part can pass for the end of another. */
static char *digest_of(json_t *parts)
{
    g_autoptr(json_t) list = parts;
    g_autofree char *line = jt_json_line(list);
    g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, line, -1);
    return g_strndup(digest, DIGEST_LENGTH);
}

static char *valid_text(const char *text)
{
    return g_utf8_make_valid(text ? text : "", -1);
}

char *jt_offender_group(const JtApplication *application)
{
    g_autofree char *name = valid_text(application->name);
    g_autofree char *version = valid_text(application->version);
    return digest_of(json_pack("[ssI]", name, version, (json_int_t)application->user));
}

static char *file_name(const JtOffender *offender)
{
    g_autofree char *digest = digest_of(json_pack("[iss?]", FORMAT, offender->pattern, offender->process.id));
    return g_strconcat(offender->group, "-", digest, ".json", NULL);
}

JtOffender *jt_offender_new(const JtApplication *application, const char *method, const JtOffenderProcess *process,
                            GError **error)
{
    g_autoptr(JtOffender) offender = g_new(JtOffender, 1);
    *offender = (JtOffender){
        .group = jt_offender_group(application),
        .application = valid_text(application->name),
        .version = valid_text(application->version),
        .user = application->user,
        .method = valid_text(method),
        .offence = process ? JT_OFFENCE_KILLED : JT_OFFENCE_STOPPED,
        .growth = NAN,
        .time = g_get_real_time(),
    };
    if (process)
        offender->process = (JtOffenderProcess){process->pid, g_strdup(process->id), g_strdup(process->place)};
    if (strlen(offender->method) > LONGEST_METHOD)
        offender->method[jt_method_bare_length(offender->method)] = '\0';
    if (strlen(offender->method) > LONGEST_METHOD)
        return jt_fail_null(error, JT_ERROR_REFUSED, "the method's name is longer than %d bytes", LONGEST_METHOD);
    if (strlen(offender->application) + strlen(offender->version) > LONGEST_NAME)
        return jt_fail_null(error, JT_ERROR_REFUSED, "the application's name is longer than %d bytes", LONGEST_NAME);
    offender->pattern = jt_exclusion_pattern(offender->method, error);
    if (!offender->pattern)
        return NULL;
    offender->file = file_name(offender);
    return g_steal_pointer(&offender);
}

void jt_offender_free(JtOffender *offender)
{
    g_free(offender->file);
    g_free(offender->group);
    g_free(offender->application);
    g_free(offender->version);
    g_free(offender->method);
    g_free(offender->pattern);
    g_free(offender->process.id);
    g_free(offender->process.place);
    g_free(offender);
}

static char *encode(const JtOffender *offender)
{
    g_autoptr(json_t) entry = json_object();
    json_object_set_new(entry, "format", json_integer(FORMAT));
    json_object_set_new(entry, "application", json_string(offender->application));
    json_object_set_new(entry, "version", json_string(offender->version));
    json_object_set_new(entry, "user", json_integer(offender->user));
    json_object_set_new(entry, "method", json_string(offender->method));
    json_object_set_new(entry, "reason", json_string(jt_offence_name(offender->offence)));
    json_object_set_new(entry, "growth", jt_json_number(offender->growth));
    json_object_set_new(entry, "time", json_string(jt_format_timestamp(offender->time).text));
    const JtOffenderProcess *process = &offender->process;
    if (offender->offence == JT_OFFENCE_KILLED)
        json_object_set_new(entry, "process",
                            json_pack("{si ss ss}", "pid", process->pid, "id", process->id, "place", process->place));
    g_autofree char *line = jt_json_line(entry);
    return g_strconcat(line, "\n", NULL);
}

static JtOffender *fail_damaged(GError **error)
{
    return jt_fail_null(error, JT_ERROR_MALFORMED, "it is damaged, or not the guard's");
}

/* The pattern is made anew from the method, so that no file can widen it. */
static JtOffender *decode(json_t *entry, GError **error)
{
    if (jt_json_get_number(entry, "format") > FORMAT)
        return jt_fail_null(error, JT_ERROR_UNSUPPORTED, "a newer jittop wrote it");
    JtApplication application = {0};
    json_int_t format = 0;
    json_int_t user = 0;
    const char *method = NULL;
    const char *reason = NULL;
    const char *time = NULL;
    if (json_unpack(entry, "{sI ss ss sI ss ss ss}", "format", &format, "application", &application.name, "version",
                    &application.version, "user", &user, "method", &method, "reason", &reason, "time", &time) < 0)
        return fail_damaged(error);
    application.user = (uid_t)user;

    JtOffenderProcess process = {0};
    bool stopped = g_str_equal(reason, offence_names[JT_OFFENCE_STOPPED]);
    bool killed = g_str_equal(reason, offence_names[JT_OFFENCE_KILLED]) &&
                  json_unpack(entry, "{s{si ss ss}}", "process", "pid", &process.pid, "id", &process.id, "place",
                              &process.place) == 0;
    gint64 when = jt_parse_timestamp(time);
    if (format != FORMAT || user != application.user || !when || !(stopped || killed))
        return fail_damaged(error);
    JtOffender *offender = jt_offender_new(&application, method, killed ? &process : NULL, error);
    if (!offender)
        return NULL;
    offender->time = when;
    offender->growth = jt_json_get_number(entry, "growth");
    return offender;
}

static int open_entry(int directory, const char *file)
{
    return openat(directory, file, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
}

JtOffender *jt_offender_read(int directory, const char *file, GError **error)
{
    g_auto(JtFd) fd = open_entry(directory, file);
    if (fd < 0)
        return jt_fail_null(error, jt_error_from_errno(errno), "%s", g_strerror(errno));
    struct stat about;
    if (fstat(fd, &about) < 0 || !S_ISREG(about.st_mode) || about.st_size > LARGEST_FILE)
        return fail_damaged(error);
    size_t length = 0;
    g_autofree char *text = jt_read_fd(fd, LARGEST_FILE, &length);
    if (!text)
        return jt_fail_null(error, JT_ERROR_FAILED, "%s", g_strerror(errno));
    g_autoptr(json_t) entry = json_loadb(text, length, 0, NULL);
    g_autoptr(JtOffender) offender = decode(entry, error);
    if (!offender)
        return NULL;
    if (!g_str_has_prefix(file, offender->group))
        return jt_fail_null(error, JT_ERROR_MALFORMED, "it is not named after its application");
    g_free(offender->file);
    offender->file = g_strdup(file);
    return g_steal_pointer(&offender);
}

static bool write_whole(int fd, const char *text)
{
    for (size_t left = strlen(text); left > 0;) {
        ssize_t count = write(fd, text, left);
        if (count < 0)
            return false;
        text += count;
        left -= count;
    }
    return true;
}

static bool sync_directory(const char *path)
{
    g_auto(JtFd) fd = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    return fd >= 0 && (fsync(fd) == 0 || errno == EINVAL);
}

/* The file gets its name before the disk is waited for: the guard may have only moments to live, and what it has
 * written outlives it in the page cache. */
int jt_offender_write(const JtOffender *offender, const char *directory, GError **error)
{
    g_autofree char *text = encode(offender);
    g_autofree char *path = g_build_filename(directory, offender->file, NULL);
    g_autofree char *draft = g_build_filename(directory, JT_OFFENDER_DRAFT "XXXXXX", NULL);
    g_auto(JtFd) fd = -1;
    if (g_mkdir_with_parents(directory, 0700) == 0)
        fd = g_mkstemp_full(draft, O_RDWR | O_CLOEXEC, 0600);
    if (fd >= 0) {
        fcntl(fd, F_OFD_SETLK, &(struct flock){.l_type = F_RDLCK});
        if (write_whole(fd, text) && rename(draft, path) == 0 && fsync(fd) == 0 && sync_directory(directory))
            return g_steal_fd(&fd);
    }
    g_set_error(error, JT_ERROR, JT_ERROR_FAILED, "cannot write in %s: %s; set XDG_STATE_HOME to a folder that lasts",
                directory, g_strerror(errno));
    if (fd >= 0)
        unlink(draft);
    return -1;
}

bool jt_offender_is_held(const JtOffender *offender, int directory)
{
    g_auto(JtFd) fd = open_entry(directory, offender->file);
    struct flock lock = {.l_type = F_WRLCK};
    return fd >= 0 && fcntl(fd, F_OFD_GETLK, &lock) == 0 && lock.l_type != F_UNLCK;
}
