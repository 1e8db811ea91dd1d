#include "core/source/attach_gate.h"

#include "core/source/launch.h"
#include "core/source/sandbox.h"

#include <errno.h>
#include <signal.h>

#define QUIT_BIT (1U << (SIGQUIT - 1))
#define DISABLED "the JVM was started with -XX:+DisableAttachMechanism; without that flag jittop can attach"
/* Just after it starts the signal thread, HotSpot removes any old socket; a new one must not be there by then. */
#define SETTLING_SECONDS 0.1
/* A JVM of this age that still has no signal thread will never have one. */
#define STARTUP_SECONDS 10.0

int jt_attach_find_socket(const JtJvm *jvm, int tmp)
{
    g_autofree char *name = g_strdup_printf(".java_pid%d", jvm->process->status.inner_pid);
    return jt_sandbox_entry(jvm->process, tmp, name, S_IFSOCK);
}

static bool socket_exists(const JtJvm *jvm, int tmp)
{
    g_auto(JtFd) socket = jt_attach_find_socket(jvm, tmp);
    return socket >= 0;
}

bool jt_attach_possible(const JtJvm *jvm, GError **error)
{
    if (jvm->openj9)
        return jt_fail(error, JT_ERROR_UNSUPPORTED, "this is OpenJ9, and jittop attaches only to HotSpot");
    if (jvm->denied) {
        g_autofree char *user = jt_process_user(jvm->process);
        return jt_fail(error, JT_ERROR_PERMISSION,
                       "no permission: the JVM belongs to %s; run jittop as that user or as root", user);
    }
    const char *capabilities = jt_perfdata_text(jvm->counters, "sun.rt.jvmCapabilities");
    if (capabilities && *capabilities == '0')
        return jt_fail(error, JT_ERROR_UNSUPPORTED, DISABLED);
    if (jvm->process->stat.state == 'T' || jvm->process->stat.state == 't')
        return jt_fail(error, JT_ERROR_TIMEOUT, "the JVM is stopped; `kill -CONT %d` resumes it", jvm->process->pid);
    return true;
}

/* Without counters, only the launch options can tell that attach is disabled. */
static bool options_allow_attach(const JtJvm *jvm, GError **error)
{
    g_autoptr(GError) cause = NULL;
    g_autoptr(GPtrArray) options = jt_launch_options(jvm->process, &cause);
    if (!options)
        return jt_fail(error, JT_ERROR_UNSUPPORTED,
                       "cannot tell whether the JVM allows attaching: it has no hsperfdata, and %s. "
                       "`jcmd %d VM.version` opens its socket at your own risk, and jittop then uses it",
                       cause->message, jvm->process->pid);
    return !jt_launch_flag(options, "DisableAttachMechanism") || jt_fail(error, JT_ERROR_UNSUPPORTED, DISABLED);
}

/* Other programs catch SIGQUIT and exit, so the handler must be HotSpot's: its signal thread shows that. */
static bool handles_quit(const JtJvm *jvm)
{
    const JtStatus *status = &jvm->process->status;
    JtStat dispatcher;
    return jvm->library && (status->caught & QUIT_BIT) && !(status->ignored & QUIT_BIT) &&
           (jvm->counters || jvm->counter_file < 0) &&
           jt_process_find_thread(jvm->process, "Signal Dispatcher", &dispatcher) &&
           jt_seconds_since_boot() - dispatcher.started >= SETTLING_SECONDS;
}

/* Waits until the JVM may be signalled, or has opened its socket by itself, as it does under -Xrs. */
static bool wait_until_ready(JtJvm *jvm, int tmp, const JtDeadline *deadline, GError **error)
{
    do {
        if (!jt_process_refresh(jvm->process, error) || !jt_process_refresh_status(jvm->process, error))
            return false;
        jt_jvm_refresh_counters(jvm);
        if (!jt_attach_possible(jvm, error))
            return false;
        if (socket_exists(jvm, tmp))
            return true;
        if (handles_quit(jvm))
            return jvm->counters || options_allow_attach(jvm, error);
        bool started = jt_perfdata_number(jvm->counters, "sun.rt.vmInitDoneTime") > 0 || jvm->counter_file < 0;
        if (started && jt_seconds_since_boot() - jvm->process->stat.started > STARTUP_SECONDS)
            break;
    } while (jt_deadline_pause(deadline));
    return jt_fail(error, JT_ERROR_TIMEOUT,
                   "the JVM has no attach socket and does not handle the signal that opens one, so none was sent. "
                   "Either it is still starting, or it runs with -Xrs and its socket in /tmp was removed");
}

static bool signal_and_wait(JtJvm *jvm, int tmp, bool *signalled, const JtDeadline *deadline, GError **error)
{
    JtProcess *process = jvm->process;
    g_autofree char *trigger = g_strdup_printf(".attach_pid%d", process->status.inner_pid);
    g_auto(JtFd) file = jt_sandbox_create(process, tmp, trigger);
    if (file < 0 && errno == EEXIST)
        file = jt_sandbox_entry(process, tmp, trigger, S_IFREG);
    if (file < 0)
        return jt_fail(error, JT_ERROR_FAILED, "cannot create the JVM's /tmp/%s, which attaching needs: %s", trigger,
                       g_strerror(errno));
    if (!*signalled && !(process->status.pending & QUIT_BIT) && !jt_process_signal(process, SIGQUIT, error)) {
        unlinkat(tmp, trigger, 0);
        return false;
    }
    *signalled = true;
    /* Not cancelled early: quitting now would leave the trigger behind. */
    JtDeadline patience = {deadline->at, NULL};
    while (!socket_exists(jvm, tmp)) {
        if (!jt_process_refresh(process, error)) {
            unlinkat(tmp, trigger, 0);
            return false;
        }
        /* The trigger stays: a JVM that takes the signal late and finds none prints a thread dump. */
        if (!jt_deadline_pause(&patience))
            return jt_fail(error, JT_ERROR_TIMEOUT,
                           "the JVM did not open its attach socket in time; it may be frozen or in a long pause. "
                           "Try again, or raise --timeout");
    }
    *signalled = false;
    unlinkat(tmp, trigger, 0);
    return true;
}

bool jt_attach_start_listener(JtJvm *jvm, int tmp, bool *signalled, const JtDeadline *deadline, GError **error)
{
    if (!wait_until_ready(jvm, tmp, deadline, error))
        return false;
    /* A second jittop's signal would find the listener up, and cause a thread dump. */
    g_autoptr(JtTargetFile) lock = jt_target_file_lock(jvm->process, "attach", deadline, error);
    if (!lock || !wait_until_ready(jvm, tmp, deadline, error))
        return false;
    return socket_exists(jvm, tmp) || signal_and_wait(jvm, tmp, signalled, deadline, error);
}
