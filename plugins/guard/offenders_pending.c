#include "plugins/guard/offenders_pending.h"

#include "core/model/snapshot.h"
#include "core/os/lock.h"

#include <fcntl.h>

typedef struct {
    JtOffender *note;
    int fd;
} Hold;

static GMutex mutex;
static GHashTable *holds; /* a file's name -> Hold; NULL until the first */

static char *process_id(const JtProcess *process)
{
    g_autofree char *unique = jt_process_unique(process);
    return jt_identity_digest(unique);
}

static char *own_place(void)
{
    g_autofree char *boot = jt_read_at(AT_FDCWD, "/proc/sys/kernel/random/boot_id", NULL);
    g_autofree char *pids = g_file_read_link("/proc/self/ns/pid", NULL);
    g_autofree char *unique = g_strdup_printf("%s %s %s", g_get_host_name(), boot ? boot : "", pids ? pids : "");
    return jt_identity_digest(unique);
}

static bool is_alive(const JtOffenderProcess *noted)
{
    g_autoptr(JtProcess) process = jt_process_open(noted->pid, NULL);
    g_autofree char *id = process ? process_id(process) : NULL;
    return g_strcmp0(id, noted->id) == 0;
}

JtOffender *jt_pending_note_new(const JtApplication *application, const JtProcess *process, const char *method,
                                GError **error)
{
    g_autofree char *id = process_id(process);
    g_autofree char *place = own_place();
    return jt_offender_new(application, method, &(JtOffenderProcess){process->pid, id, place}, error);
}

static void free_hold(void *data)
{
    Hold *hold = data;
    close(hold->fd);
    jt_offender_free(hold->note);
    g_free(hold);
}

void jt_pending_hold(JtOffender *note, int fd)
{
    Hold *hold = g_new(Hold, 1);
    *hold = (Hold){.note = note, .fd = fd};
    JT_LOCK(&mutex);
    if (!holds)
        holds = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, free_hold);
    g_hash_table_replace(holds, note->file, hold);
}

void jt_pending_release(const JtOffender *note)
{
    JT_LOCK(&mutex);
    if (holds)
        g_hash_table_remove(holds, note->file);
}

static gboolean has_ended(G_GNUC_UNUSED void *file, void *value, G_GNUC_UNUSED void *data)
{
    const Hold *hold = value;
    return !is_alive(&hold->note->process);
}

void jt_pending_release_ended(void)
{
    JT_LOCK(&mutex);
    if (holds)
        g_hash_table_foreach_remove(holds, has_ended, NULL);
}

bool jt_offender_is_pending(const JtOffender *offender, int directory)
{
    if (offender->offence != JT_OFFENCE_KILLED)
        return false;
    g_autofree char *place = own_place();
    if (g_str_equal(place, offender->process.place))
        return is_alive(&offender->process);
    return jt_offender_is_held(offender, directory);
}
