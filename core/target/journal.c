#include "core/target/journal.h"

#include "core/model/undo_log.h"
#include "core/os/io.h"
#include "core/runtime/limits.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>

#define MOST_CHANGES 100
#define KEPT_SECONDS ((time_t)30 * 24 * 3600)
#define LOCK_SECONDS 1

/* Its file is a JSON array of the undos' arguments, the latest last. */
typedef struct {
    char *path;
    int fd; /* locked; -1 if there is no file */
    JtUndoLog *undos;
} Journal;

static void close_journal(Journal *journal)
{
    jt_close(&journal->fd);
    g_clear_pointer(&journal->undos, jt_undo_log_free);
    g_free(journal->path);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Journal, close_journal)

static char *directory_path(void)
{
    return g_build_filename(g_get_user_state_dir(), "jittop", "undo", NULL);
}

/* A server names its targets' ids itself, so its address is part of the name: it cannot leave a request for another. */
static char *file_path(const JtIdentity *target, const char *id)
{
    g_autofree char *directory = directory_path();
    const char *address = target->address ? target->address : "";
    g_autofree char *unique = g_strdup_printf("%.*s\n%s", (int)strcspn(address, "#"), address, id);
    g_autofree char *name = g_compute_checksum_for_string(G_CHECKSUM_SHA256, unique, -1);
    return g_build_filename(directory, name, NULL);
}

/* NULL if `arguments` is. */
static json_t *restore_request(json_t *arguments)
{
    return jt_request_new(JT_RESTORE_CEILINGS, json_incref(arguments));
}

/* A file that is missing, or that a crash has cut off, holds no change. */
static bool open_journal(Journal *journal, int flags, GError **error)
{
    journal->fd = open(journal->path, O_RDWR | O_NOFOLLOW | O_CLOEXEC | flags, 0600);
    if (journal->fd < 0 && (errno != ENOENT || flags & O_CREAT))
        return jt_fail(error, JT_ERROR_FAILED, "cannot open %s: %s", journal->path, g_strerror(errno));
    JtDeadline deadline = jt_deadline(LOCK_SECONDS, NULL);
    while (journal->fd >= 0 && flock(journal->fd, LOCK_EX | LOCK_NB) < 0)
        if (!jt_deadline_pause(&deadline))
            return jt_fail(error, JT_ERROR_TIMEOUT, "another jittop holds %s", journal->path);
    g_autoptr(json_t) stored = json_loadfd(journal->fd, 0, NULL);
    journal->undos = jt_undo_log_new(NULL);
    for (size_t i = 0; i < json_array_size(stored); i++)
        jt_undo_log_add(journal->undos, restore_request(json_array_get(stored, i)), NULL);
    return true;
}

static bool save(const Journal *journal, GError **error)
{
    g_autoptr(json_t) stored = json_array();
    for (guint i = 0; i < jt_undo_log_length(journal->undos); i++)
        json_array_append(stored, json_object_get(jt_undo_log_at(journal->undos, i)->body, "arguments"));
    bool emptied = ftruncate(journal->fd, 0) == 0 && lseek(journal->fd, 0, SEEK_SET) == 0;
    if (!emptied || json_dumpfd(stored, journal->fd, JSON_COMPACT) < 0)
        return jt_fail(error, JT_ERROR_FAILED, "cannot write %s: %s", journal->path, g_strerror(errno));
    return true;
}

static void remove_old_files(const char *path)
{
    g_auto(JtFd) directory = open(path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    g_autoptr(GDir) files = jt_list_at(directory, ".");
    struct stat about;
    for (const char *name = NULL; files && (name = g_dir_read_name(files));)
        if (fstatat(directory, name, &about, AT_SYMLINK_NOFOLLOW) == 0 && about.st_mtime < time(NULL) - KEPT_SECONDS)
            unlinkat(directory, name, 0);
}

static bool restores_ceilings(const json_t *body)
{
    return g_strcmp0(jt_json_get_text(body, "action"), JT_RESTORE_CEILINGS) == 0;
}

static bool add(Journal *journal, json_t *arguments, GError **error)
{
    g_autofree char *directory = directory_path();
    if (g_mkdir_with_parents(directory, 0700) < 0)
        return jt_fail(error, JT_ERROR_FAILED, "cannot make %s: %s", directory, g_strerror(errno));
    if (!open_journal(journal, O_CREAT, error))
        return false;
    if (arguments)
        jt_undo_log_add(journal->undos, restore_request(arguments), NULL);
    if (jt_undo_log_length(journal->undos) > MOST_CHANGES)
        jt_undo_log_remove(journal->undos, jt_undo_log_at(journal->undos, 0));
    bool saved = save(journal, error);
    remove_old_files(directory);
    return saved;
}

static bool drop(Journal *journal, json_t *arguments, GError **error)
{
    if (!open_journal(journal, 0, error))
        return false;
    g_autoptr(json_t) undo = restore_request(arguments);
    const JtUndoEntry *entry = jt_undo_log_find(journal->undos, undo);
    if (!entry)
        return true;
    jt_undo_log_remove(journal->undos, entry);
    return save(journal, error);
}

void jt_journal_keep(const JtIdentity *target, const JtRequest *request, JtOutcome *outcome)
{
    if (request->origin != JT_FROM_COMMAND && request->origin != JT_FROM_KEY)
        return;
    bool is_undo = restores_ceilings(request->body);
    if (!is_undo && !restores_ceilings(outcome->undo))
        return;
    g_autoptr(GError) error = NULL;
    g_auto(Journal) journal = {.path = file_path(target, jt_request_target(request)), .fd = -1};
    if (is_undo)
        drop(&journal, json_object_get(request->body, "arguments"), &error);
    else
        add(&journal, json_object_get(outcome->undo, "arguments"), &error);
    if (error)
        jt_outcome_note(outcome, "`jittop ceiling undo` will not know of this: %s.", error->message);
}

json_t *jt_journal_last(const JtIdentity *target, GError **error)
{
    g_auto(Journal) journal = {.path = file_path(target, target->id), .fd = -1};
    if (!open_journal(&journal, 0, error))
        return NULL;
    const JtUndoEntry *last = jt_undo_log_last(journal.undos);
    if (last)
        return json_incref(last->body);
    g_autofree char *who = jt_identity_describe(target);
    return jt_fail_null(error, JT_ERROR_NOT_FOUND,
                        "nothing to undo in %s: jittop knows of no change that this user has made to it from "
                        "here. `jittop ceiling remove` takes a ceiling away",
                        who);
}

struct JtJournalTurn {
    char *path;
    int fd;
};

/* The last holder removes the file, so a lock counts only if its file is still there. */
static bool try_turn(JtJournalTurn *turn)
{
    jt_close(&turn->fd);
    turn->fd = open(turn->path, O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0600);
    if (turn->fd < 0)
        return true;
    if (flock(turn->fd, LOCK_EX | LOCK_NB) < 0)
        return errno != EWOULDBLOCK;
    struct stat about;
    return fstat(turn->fd, &about) == 0 && about.st_nlink > 0;
}

JtJournalTurn *jt_journal_take_turn(const JtIdentity *target, double seconds, GError **error)
{
    g_autofree char *directory = directory_path();
    g_autofree char *journal = file_path(target, target->id);
    g_mkdir_with_parents(directory, 0700);
    g_autoptr(JtJournalTurn) turn = g_new(JtJournalTurn, 1);
    *turn = (JtJournalTurn){.path = g_strconcat(journal, ".turn", NULL), .fd = -1};
    JtDeadline deadline = jt_deadline(seconds, NULL);
    while (!try_turn(turn)) {
        if (!jt_deadline_pause(&deadline)) {
            jt_close(&turn->fd);
            return jt_fail_null(error, JT_ERROR_TIMEOUT,
                                "another `jittop ceiling` is still changing that target; try again when it is done");
        }
    }
    return g_steal_pointer(&turn);
}

void jt_journal_end_turn(JtJournalTurn *turn)
{
    if (turn->fd >= 0)
        unlink(turn->path);
    jt_close(&turn->fd);
    g_free(turn->path);
    g_free(turn);
}
