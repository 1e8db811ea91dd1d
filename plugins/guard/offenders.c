#include "plugins/guard/offenders.h"

#include "plugins/guard/offenders_pending.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>

/* The store's own files stay far below this, so only a folder that is full of others reaches it. */
#define MOST_FILES_READ (4 * JT_MOST_OFFENDERS)
/* A draft of this age was left by a guard that was killed. */
#define DRAFT_SECONDS 3600
#define EVERY_GROUP ""

/* The files of the store that count. */
typedef struct {
    char *path;
    int directory;
    JtOffenders offenders;
    GPtrArray *surplus; /* of JtOffender: older ones of the same pattern, and those past an application's bound */
} Reading;

static void clear_reading(Reading *reading)
{
    g_free(reading->path);
    jt_close(&reading->directory);
    jt_offenders_clear(&reading->offenders);
    g_ptr_array_unref(reading->surplus);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Reading, clear_reading)

char *jt_offenders_path(void)
{
    return g_build_filename(g_get_user_state_dir(), "jittop", "guard", NULL);
}

void jt_offenders_clear(JtOffenders *offenders)
{
    g_clear_pointer(&offenders->list, g_ptr_array_unref);
    g_clear_pointer(&offenders->skipped, g_ptr_array_unref);
}

static GPtrArray *new_list(void)
{
    return g_ptr_array_new_with_free_func((GDestroyNotify)jt_offender_free);
}

static void read_file(Reading *reading, const char *file)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(JtOffender) offender = jt_offender_read(reading->directory, file, &error);
    if (offender && !jt_offender_is_pending(offender, reading->directory))
        g_ptr_array_add(reading->offenders.list, g_steal_pointer(&offender));
    else if (error && !jt_error_is(error, JT_ERROR_NOT_FOUND))
        g_ptr_array_add(reading->offenders.skipped,
                        g_strdup_printf("skipped %s/%s: %s", reading->path, file, error->message));
}

static void read_files(Reading *reading, const char *group)
{
    g_autoptr(GDir) files = jt_list_at(reading->directory, ".");
    int count = 0;
    for (const char *file = NULL; files && (file = g_dir_read_name(files));) {
        if (!g_str_has_prefix(file, group) || g_str_has_prefix(file, JT_OFFENDER_DRAFT))
            continue;
        if (++count > MOST_FILES_READ) {
            g_ptr_array_add(reading->offenders.skipped, g_strdup_printf("skipped the rest of %s: it has over %d files",
                                                                        reading->path, MOST_FILES_READ));
            return;
        }
        read_file(reading, file);
    }
}

static int newest_first(const void *left, const void *right)
{
    const JtOffender *a = *(JtOffender *const *)left;
    const JtOffender *b = *(JtOffender *const *)right;
    if (a->time != b->time)
        return a->time > b->time ? -1 : 1;
    return g_strcmp0(a->file, b->file);
}

static bool are_alike(const JtOffender *a, const JtOffender *b)
{
    return g_str_equal(a->group, b->group) && g_str_equal(a->pattern, b->pattern);
}

static bool is_surplus(const GPtrArray *list, guint index)
{
    const JtOffender *offender = list->pdata[index];
    int newer = 0;
    for (guint i = 0; i < index; i++) {
        const JtOffender *other = list->pdata[i];
        if (are_alike(other, offender))
            return true;
        newer += g_str_equal(other->group, offender->group);
    }
    return newer >= JT_MOST_OFFENDERS_OF_APPLICATION;
}

static Reading read_store(const char *group)
{
    jt_pending_release_ended();
    Reading reading = {
        .path = jt_offenders_path(),
        .offenders = {.list = new_list(), .skipped = g_ptr_array_new_with_free_func(g_free)},
        .surplus = new_list(),
    };
    reading.directory = open(reading.path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (reading.directory >= 0)
        read_files(&reading, group);
    else if (errno != ENOENT && errno != ENOTDIR)
        g_ptr_array_add(reading.offenders.skipped, g_strdup_printf("skipped %s: %s", reading.path, g_strerror(errno)));

    GPtrArray *list = reading.offenders.list;
    g_ptr_array_sort(list, newest_first);
    for (guint i = 0; i < list->len;) {
        if (is_surplus(list, i))
            g_ptr_array_add(reading.surplus, g_ptr_array_steal_index(list, i));
        else
            i++;
    }
    return reading;
}

JtOffenders jt_offenders_read(const JtApplication *application)
{
    g_autofree char *group = application ? jt_offender_group(application) : g_strdup(EVERY_GROUP);
    g_auto(Reading) reading = read_store(group);
    JtOffenders offenders = reading.offenders;
    reading.offenders = (JtOffenders){0};
    return offenders;
}

/* The oldest of the user who has the most, so that one user's applications cannot push out another's. */
static guint least_missed(const GPtrArray *list)
{
    g_autoptr(GHashTable) counts = g_hash_table_new(NULL, NULL);
    guint most = 0;
    guint found = 0;
    for (guint i = 0; i < list->len; i++) {
        void *user = GUINT_TO_POINTER(((const JtOffender *)list->pdata[i])->user);
        guint count = GPOINTER_TO_UINT(g_hash_table_lookup(counts, user)) + 1;
        g_hash_table_insert(counts, user, GUINT_TO_POINTER(count));
        if (count >= most) {
            most = count;
            found = i;
        }
    }
    return found;
}

static void remove_old_drafts(int directory)
{
    g_autoptr(GDir) files = jt_list_at(directory, ".");
    for (const char *file = NULL; files && (file = g_dir_read_name(files));) {
        struct stat about;
        if (!g_str_has_prefix(file, JT_OFFENDER_DRAFT) || fstatat(directory, file, &about, AT_SYMLINK_NOFOLLOW) < 0)
            continue;
        if (about.st_mtime < time(NULL) - DRAFT_SECONDS)
            unlinkat(directory, file, 0);
    }
}

/* It leaves alone the files that it cannot read, and the notes that do not count yet. */
static void keep_within_bounds(void)
{
    g_auto(Reading) reading = read_store(EVERY_GROUP);
    GPtrArray *list = reading.offenders.list;
    while (list->len > JT_MOST_OFFENDERS)
        g_ptr_array_add(reading.surplus, g_ptr_array_steal_index(list, least_missed(list)));
    for (guint i = 0; i < reading.surplus->len; i++)
        unlinkat(reading.directory, ((const JtOffender *)reading.surplus->pdata[i])->file, 0);
    remove_old_drafts(reading.directory);
}

/* As jt_offender_write. */
static int add(JtOffender *offender, double growth, GError **error)
{
    g_autofree char *path = jt_offenders_path();
    offender->growth = growth;
    int fd = jt_offender_write(offender, path, error);
    if (fd >= 0)
        keep_within_bounds();
    return fd;
}

bool jt_offenders_suspect(const JtApplication *application, const JtProcess *process, const char *method, double growth,
                          GError **error)
{
    g_autoptr(JtOffender) note = jt_pending_note_new(application, process, method, error);
    int fd = note ? add(note, growth, error) : -1;
    if (fd < 0)
        return false;
    jt_pending_hold(g_steal_pointer(&note), fd);
    return true;
}

void jt_offenders_acquit(const JtApplication *application, const JtProcess *process, const char *method)
{
    g_autoptr(JtOffender) note = jt_pending_note_new(application, process, method, NULL);
    if (!note)
        return;
    g_autofree char *directory = jt_offenders_path();
    g_autofree char *path = g_build_filename(directory, note->file, NULL);
    unlink(path);
    jt_pending_release(note);
}

bool jt_offenders_add_stopped(const JtApplication *application, const char *method, double growth, GError **error)
{
    g_autoptr(JtOffender) offender = jt_offender_new(application, method, NULL, error);
    g_auto(JtFd) fd = offender ? add(offender, growth, error) : -1;
    return fd >= 0;
}

static bool remove_file(const Reading *reading, const JtOffender *offender, GError **error)
{
    if (unlinkat(reading->directory, offender->file, 0) == 0 || errno == ENOENT)
        return true;
    return jt_fail(error, JT_ERROR_FAILED, "cannot remove %s/%s: %s", reading->path, offender->file, g_strerror(errno));
}

bool jt_offenders_forget(const JtOffender *offender, GError **error)
{
    g_auto(Reading) reading = read_store(offender->group);
    /* All the surplus goes, or one that was past the bound would take the forgotten one's place. */
    for (guint i = 0; i < reading.surplus->len; i++)
        if (!remove_file(&reading, reading.surplus->pdata[i], error))
            return false;
    for (guint i = 0; i < reading.offenders.list->len; i++) {
        const JtOffender *other = reading.offenders.list->pdata[i];
        if (are_alike(other, offender))
            return remove_file(&reading, other, error);
    }
    return true;
}
