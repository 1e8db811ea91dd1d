#include "core/runtime/hotspot/attach/gate.h"

#include "core/os/sandbox.h"
#include "core/runtime/hotspot/attach/trigger.h"
#include "core/runtime/hotspot/jvm/jvm_tmp.h"
#include "core/runtime/java_launch.h"

#include <errno.h>
#include <signal.h>

#define QUIT_BIT (1U << (SIGQUIT - 1))
#define DISABLED "the JVM was started with -XX:+DisableAttachMechanism; without that flag jittop can attach"
#define ATTACH_LOCK "attach"
#define OPEN_IT_YOURSELF "`jcmd %d VM.version` opens its socket at your own risk, and jittop then uses it"
/* Just after it starts the signal thread, HotSpot removes any old socket; a new one must not be there by then. */
#define SETTLING_SECONDS 0.1
/* A JVM of this age that still has no signal thread will never have one. */
#define STARTUP_SECONDS 10.0

static char *socket_name(const JtProcess *process)
{
    return g_strdup_printf(".java_pid%d", process->status.inner_pid);
}

int jt_attach_find_socket(const JtJvm *jvm)
{
    g_autofree char *name = socket_name(jvm->process);
    if (!jvm->tmp_is_known && !jvm->process->tmp_path)
        jt_jvm_tmp_from_socket(jvm->process, name);
    g_auto(JtFd) tmp = jt_sandbox_tmp(jvm->process, NULL);
    errno = ENOENT;
    return tmp < 0 ? -1 : jt_sandbox_entry(jvm->process, tmp, name, S_IFSOCK);
}

static bool has_new_socket(const JtJvm *jvm, int dead)
{
    g_auto(JtFd) socket = jt_attach_find_socket(jvm);
    return socket >= 0 && !jt_same_file(socket, dead);
}

bool jt_attach_possible(const JtJvm *jvm, GError **error)
{
    if (jvm->openj9)
        return jt_fail(error, JT_ERROR_UNSUPPORTED, "this is OpenJ9, and jittop attaches only to HotSpot");
    if (jvm->denied)
        return jt_fail(error, JT_ERROR_PERMISSION, "%s", jvm->counter_error->message);
    const char *capabilities = jt_perfdata_text(jvm->counters, "sun.rt.jvmCapabilities");
    if (capabilities ? *capabilities == '0' : jt_jvm_flag(jvm, "DisableAttachMechanism") > 0)
        return jt_fail(error, JT_ERROR_UNSUPPORTED, DISABLED);
    if (jvm->process->stat.state == 'T' || jvm->process->stat.state == 't')
        return jt_fail(error, JT_ERROR_TIMEOUT, "the JVM is stopped; `kill -CONT %d` resumes it", jvm->process->pid);
    return true;
}

/* Without its counters and its flags, only the launch options can tell that attach is disabled. */
static bool options_allow_attach(const JtJvm *jvm, GError **error)
{
    if (jvm->counters || jt_jvm_flag(jvm, "DisableAttachMechanism") == 0)
        return true;
    g_autoptr(GError) cause = NULL;
    g_autoptr(GPtrArray) options = jt_launch_options(jvm->process, &cause);
    if (!options)
        return jt_fail(error, JT_ERROR_UNSUPPORTED,
                       "cannot tell whether the JVM allows attaching: it has no hsperfdata, and %s. " OPEN_IT_YOURSELF,
                       cause->message, jvm->process->pid);
    return !jt_launch_flag(options, "DisableAttachMechanism") || jt_fail(error, JT_ERROR_UNSUPPORTED, DISABLED);
}

/* A JVM that finds no trigger prints a thread dump, so the folder in which it looks must be certain. */
static bool check_tmp_is_known(const JtJvm *jvm, GError **error)
{
    g_autofree char *other = jvm->tmp_is_known ? NULL : jt_jvm_tmp_option(jvm->process);
    return !other || jt_fail(error, JT_ERROR_UNSUPPORTED,
                             "cannot tell whether the JVM took -XX:AltTempDir=%.200s, since it has no hsperfdata "
                             "there. Launched with -XX:+StartAttachListener, it opens its socket by itself",
                             other);
}

static bool signal_thread_has_settled(const JtJvm *jvm)
{
    JtStat dispatcher;
    return jvm->library && (jvm->counters || jvm->counter_file < 0) &&
           jt_process_find_thread(jvm->process, "Signal Dispatcher", &dispatcher) &&
           jt_seconds_since_boot() - dispatcher.started >= SETTLING_SECONDS;
}

/* Other programs catch SIGQUIT and exit, so the handler must be HotSpot's: its signal thread shows that. */
static bool handles_quit(const JtJvm *jvm)
{
    const JtStatus *status = &jvm->process->status;
    return (status->caught & QUIT_BIT) && !(status->ignored & QUIT_BIT) && signal_thread_has_settled(jvm);
}

/* Waits until the JVM may be signalled, or has opened its socket by itself, as it does under -Xrs. */
static bool wait_until_ready(JtJvm *jvm, int dead, const JtDeadline *deadline, GError **error)
{
    do {
        if (!jt_process_refresh(jvm->process, error) || !jt_process_refresh_status(jvm->process, error))
            return false;
        jt_jvm_refresh_counters(jvm);
        if (!jt_attach_possible(jvm, error))
            return false;
        if (has_new_socket(jvm, dead))
            return true;
        if (handles_quit(jvm))
            return options_allow_attach(jvm, error) && check_tmp_is_known(jvm, error);
        /* Not UNSUPPORTED, which would stop a running jittop from asking again once the socket is there. */
        if (!jvm->process->status.shows_signals && signal_thread_has_settled(jvm))
            return jt_fail(error, JT_ERROR_REFUSED,
                           "this kernel, like gVisor, does not show whether the JVM handles the signal that opens its "
                           "attach socket, so none was sent. " OPEN_IT_YOURSELF,
                           jvm->process->pid);
        bool started = jt_perfdata_number(jvm->counters, "sun.rt.vmInitDoneTime") > 0 || jvm->counter_file < 0;
        if (started && jt_seconds_since_boot() - jvm->process->stat.started > STARTUP_SECONDS)
            break;
    } while (jt_deadline_pause(deadline));
    return jt_fail(error, JT_ERROR_TIMEOUT,
                   "the JVM has no attach socket and does not handle the signal that opens one, so none was sent. "
                   "Either it is still starting, or it runs with -Xrs and its socket in %s was removed",
                   jt_sandbox_tmp_path(jvm->process));
}

/* A JVM that has had a listener takes any file of that name for its socket, and would print a thread dump. */
static bool remove_dead_socket(const JtJvm *jvm, int tmp, int dead, GError **error)
{
    g_auto(JtFd) socket = jt_attach_find_socket(jvm);
    if (!jt_same_file(socket, dead))
        return true;
    g_autofree char *name = socket_name(jvm->process);
    return jt_sandbox_remove(jvm->process, tmp, name, S_IFSOCK) ||
           jt_fail(error, JT_ERROR_FAILED, "nobody listens on the JVM's %s/%s, and jittop cannot remove it: %s",
                   jt_sandbox_tmp_path(jvm->process), name, g_strerror(errno));
}

/* A signal that is pending already will find the trigger, and do. */
static bool send_signal(JtProcess *process, int tmp, GError **error)
{
    if (!jt_trigger_create(process, tmp, error))
        return false;
    if (process->status.pending & QUIT_BIT || jt_process_signal(process, SIGQUIT, error))
        return true;
    jt_trigger_remove(process, tmp);
    return false;
}

/* `earlier` is the trigger of somebody who had signalled the JVM before, or NULL. */
static bool fail_unanswered(const char *earlier, GError **error)
{
    if (!earlier)
        return jt_fail(error, JT_ERROR_TIMEOUT,
                       "the JVM did not open its attach socket in time; it may be frozen or in a long pause. "
                       "Try again, or raise --timeout");
    return jt_fail(error, JT_ERROR_TIMEOUT,
                   "the JVM has not answered an earlier signal to open its attach socket, so no other was sent; it may "
                   "be frozen or in a long pause. Try again or, if it is running as usual, remove %s",
                   earlier);
}

static bool signal_and_wait(JtJvm *jvm, int tmp, int dead, const JtDeadline *deadline, GError **error)
{
    JtProcess *process = jvm->process;
    g_autofree char *earlier = jt_trigger_find_outstanding(process, tmp);
    if (!earlier && !(remove_dead_socket(jvm, tmp, dead, error) && send_signal(process, tmp, error)))
        return false;
    /* Not cancelled early: quitting now would leave the trigger behind. */
    JtDeadline patience = {deadline->at, earlier ? deadline->cancelled : NULL};
    while (!has_new_socket(jvm, dead)) {
        if (!jt_process_refresh(process, error)) {
            jt_trigger_remove(process, tmp);
            return false;
        }
        /* The trigger stays: a JVM that takes the signal late and finds none prints a thread dump. */
        if (!jt_deadline_pause(&patience))
            return fail_unanswered(earlier, error);
    }
    jt_trigger_remove(process, tmp);
    return true;
}

bool jt_attach_start_listener(JtJvm *jvm, int dead, const JtDeadline *deadline, GError **error)
{
    if (!wait_until_ready(jvm, dead, deadline, error))
        return false;
    /* A second jittop's signal would find the listener up, and cause a thread dump. */
    g_autoptr(JtTargetFile) lock = jt_target_file_lock(jvm->process, ATTACH_LOCK, deadline, error);
    if (!lock || !wait_until_ready(jvm, dead, deadline, error))
        return false;
    return has_new_socket(jvm, dead) || signal_and_wait(jvm, lock->directory, dead, deadline, error);
}

void jt_attach_remove_leftovers(const JtJvm *jvm)
{
    g_auto(JtFd) tmp = jt_sandbox_tmp(jvm->process, NULL);
    jt_trigger_remove(jvm->process, tmp);
    JtDeadline at_once = jt_deadline(0, NULL);
    g_autoptr(JtTargetFile) lock = NULL;
    if (jt_target_file_exists(jvm->process, ATTACH_LOCK))
        lock = jt_target_file_lock(jvm->process, ATTACH_LOCK, &at_once, NULL);
}
