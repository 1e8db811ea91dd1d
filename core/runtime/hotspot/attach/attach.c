#include "core/runtime/hotspot/attach/attach.h"

#include "core/os/capabilities.h"
#include "core/os/sandbox.h"
#include "core/runtime/hotspot/attach/gate.h"

#include <errno.h>
#include <poll.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/un.h>

#define NO_ANSWER "the JVM did not answer in time; it may be frozen or in a long pause. Try again, or raise --timeout"

/* JDK 8, and any JVM in a user namespace, turns root away. The raw calls change this thread alone. */
static int connect_as(const JtStatus *owner, int fd, const struct sockaddr_un *address)
{
    gid_t own_gid = getegid();
    bool switched =
        geteuid() == 0 && (owner->uid != 0 || owner->gid != own_gid) && syscall(SYS_setresgid, -1, owner->gid, -1) == 0;
    if (switched)
        syscall(SYS_setresuid, -1, owner->uid, -1);
    int cause = connect(fd, (const struct sockaddr *)address, sizeof *address) < 0 ? errno : 0;
    if (switched && (syscall(SYS_setresuid, -1, 0, -1) < 0 || syscall(SYS_setresgid, -1, own_gid, -1) < 0))
        g_error("cannot become root again: %s", g_strerror(errno));
    return cause;
}

/* A connected socket, or -1 with errno set. */
static int connect_to(const JtProcess *process, int handle, const JtDeadline *deadline)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    g_snprintf(address.sun_path, sizeof address.sun_path, "/proc/self/fd/%d", handle);
    int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    int cause = fd < 0 ? errno : EAGAIN;
    while (fd >= 0 && (cause = connect_as(&process->status, fd, &address)) == EAGAIN && jt_deadline_pause(deadline))
        continue;
    if (cause)
        jt_close(&fd);
    errno = cause;
    return fd;
}

static void fail_to_connect(const JtProcess *process, int cause, GError **error)
{
    const char *tmp = jt_sandbox_tmp_path(process);
    pid_t pid = process->status.inner_pid;
    if (cause == EAGAIN)
        g_set_error(error, JT_ERROR, JT_ERROR_TIMEOUT, NO_ANSWER);
    else if (cause == EEXIST)
        g_set_error(error, JT_ERROR, JT_ERROR_FAILED, "the JVM's %s/.java_pid%d is not its own socket; remove it", tmp,
                    pid);
    else
        g_set_error(error, JT_ERROR, cause == EACCES ? JT_ERROR_PERMISSION : JT_ERROR_FAILED,
                    "cannot connect to the JVM's %s/.java_pid%d: %s", tmp, pid,
                    jt_cause_needing(cause, CAP_DAC_OVERRIDE));
}

static bool check_peer(const JtProcess *process, int fd, GError **error)
{
    struct ucred peer = {0};
    socklen_t size = sizeof peer;
    getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &peer, &size);
    if (peer.pid == process->pid)
        return true;
    /* gVisor names the caller as every socket's peer. The most that can be known there is that the JVM listens. */
    JtStat listener;
    if (peer.pid == getpid() && jt_process_find_thread(process, "Attach Listener", &listener))
        return true;
    return jt_fail(error, JT_ERROR_FAILED,
                   "the JVM's %s/.java_pid%d leads to another process; give each JVM a temporary folder of its own",
                   jt_sandbox_tmp_path(process), process->status.inner_pid);
}

static int open_connection(JtJvm *jvm, const JtDeadline *deadline, GError **error)
{
    JtProcess *process = jvm->process;
    if (!jt_process_refresh(process, error) || !jt_attach_possible(jvm, error))
        return -1;
    g_auto(JtFd) found = jt_attach_find_socket(jvm);
    g_auto(JtFd) fd = found < 0 ? -1 : connect_to(process, found, deadline);
    int cause = errno;
    /* A socket that refuses was left by a JVM that had this pid before, as is usual in a restarted container. */
    if (fd < 0 && (cause == ENOENT || cause == ECONNREFUSED)) {
        if (!jt_attach_start_listener(jvm, found, deadline, error))
            return -1;
        g_auto(JtFd) opened = jt_attach_find_socket(jvm);
        fd = opened < 0 ? -1 : connect_to(process, opened, deadline);
        cause = errno;
    }
    if (fd < 0) {
        fail_to_connect(process, cause, error);
        return -1;
    }
    /* With the socket proven to be this process's, its pid cannot have passed to another unless it has ended. */
    return check_peer(process, fd, error) && jt_process_refresh(process, error) ? g_steal_fd(&fd) : -1;
}

static bool send_request(int fd, const GString *request, const JtDeadline *deadline, GError **error)
{
    for (size_t sent = 0; sent < request->len;) {
        ssize_t count = send(fd, request->str + sent, request->len - sent, MSG_NOSIGNAL);
        if (count < 0 && errno != EAGAIN && errno != EINTR)
            return true; /* the missing reply tells the rest */
        if (count < 0 && !jt_wait_fd(fd, POLLOUT, deadline))
            return jt_fail(error, JT_ERROR_TIMEOUT, NO_ANSWER);
        sent += MAX(count, 0);
    }
    return true;
}

static GString *receive_reply(int fd, const JtDeadline *deadline, GError **error)
{
    g_autoptr(GString) reply = g_string_new(NULL);
    char buffer[32768];
    for (;;) {
        if (!jt_wait_fd(fd, POLLIN, deadline))
            return jt_fail_null(error, JT_ERROR_TIMEOUT, NO_ANSWER);
        ssize_t count = read(fd, buffer, sizeof buffer);
        if (count == 0 || (count < 0 && errno != EAGAIN && errno != EINTR))
            return g_steal_pointer(&reply);
        g_string_append_len(reply, buffer, MAX(count, 0));
        if (reply->len > JT_ATTACH_MAX_REPLY)
            return jt_fail_null(error, JT_ERROR_MALFORMED, "the JVM's reply is longer than the limit of %d MiB",
                                JT_ATTACH_MAX_REPLY >> 20);
    }
}

/* Sends one request, and returns the text after the reply's status line. */
static char *exchange(JtJvm *jvm, const GString *request, long *status, const JtDeadline *deadline, GError **error)
{
    g_auto(JtFd) fd = open_connection(jvm, deadline, error);
    if (fd < 0 || !send_request(fd, request, deadline, error))
        return NULL;
    g_autoptr(GString) reply = receive_reply(fd, deadline, error);
    if (!reply)
        return NULL;
    char *end = NULL;
    *status = strtol(reply->str, &end, 10);
    if (end == reply->str || *end != '\n') {
        if (!jt_process_refresh(jvm->process, error))
            return NULL;
        if (reply->len == 0 && geteuid() != 0 && getegid() != jvm->process->status.gid)
            return jt_fail_null(error, JT_ERROR_PERMISSION,
                                "no permission: the JVM turns away other groups; run jittop with group %u",
                                jvm->process->status.gid);
        int needed = jt_is_root_without(CAP_SETGID) ? CAP_SETGID : CAP_SETUID;
        if (reply->len == 0 && jvm->process->status.uid != 0 && jt_is_root_without(needed))
            return jt_fail_null(error, JT_ERROR_PERMISSION, "no permission: the JVM turns away other users; %s",
                                jt_cause_needing(EPERM, needed));
        return jt_fail_null(error, JT_ERROR_MALFORMED, "the JVM's reply was cut off; try again");
    }
    g_string_erase(reply, 0, end + 1 - reply->str);
    return g_string_free(g_steal_pointer(&reply), FALSE);
}

static GString *new_request(int protocol, const char *operation, const char *argument)
{
    GString *request = g_string_new(NULL);
    if (protocol == 2)
        g_string_printf(request, "2%c%zu%c%s%c%s%c", 0, strlen(operation) + strlen(argument) + 2, 0, operation, 0,
                        argument, 0);
    else
        g_string_printf(request, "1%c%s%c%s%c%c%c", 0, operation, 0, argument, 0, 0, 0);
    return request;
}

/* A JVM that streams its replies holds locks while it writes, so a reader that pauses freezes the application.
 * Only protocol 2 can turn streaming off. */
static bool negotiate(JtAttach *attach, JtJvm *jvm, const JtDeadline *deadline, GError **error)
{
    long status = 0;
    g_autoptr(GString) request = new_request(1, "getversion", "options");
    g_autofree char *reply = exchange(jvm, request, &status, deadline, error);
    if (reply && status == 0 && !g_ascii_isdigit(*reply))
        return jt_fail(error, JT_ERROR_MALFORMED, "the JVM's reply was cut off; try again");
    if (!reply)
        return false;
    attach->protocol = status == 0 && strstr(reply, "streaming") ? 2 : 1;
    jt_attach_remove_leftovers(jvm);
    return true;
}

char *jt_attach_command(JtAttach *attach, JtJvm *jvm, const char *command, const JtDeadline *deadline, GError **error)
{
    if (strlen(command) > JT_ATTACH_MAX_COMMAND)
        return jt_fail_null(error, JT_ERROR_FAILED, "a command is limited to %d bytes", JT_ATTACH_MAX_COMMAND);
    if (!attach->protocol && !negotiate(attach, jvm, deadline, error))
        return NULL;
    long status = 0;
    g_autoptr(GString) request =
        new_request(attach->protocol, attach->protocol == 2 ? "jcmd streaming=0" : "jcmd", command);
    g_autofree char *reply = exchange(jvm, request, &status, deadline, error);
    if (!reply)
        return NULL;
    int name_length = (int)strcspn(command, " \n");
    if (status != 0 && (strstr(reply, "Unknown diagnostic command") || strstr(reply, "Unknown argument")))
        return jt_fail_null(error, JT_ERROR_UNSUPPORTED, "this JVM has no %.*s command", name_length, command);
    if (status != 0)
        return jt_fail_null(error, JT_ERROR_FAILED, "the JVM refused %.*s: %.200s", name_length, command,
                            g_strstrip(reply));
    if (*reply && !g_str_has_suffix(reply, "\n"))
        return jt_fail_null(error, JT_ERROR_MALFORMED, "the JVM's reply to %.*s was cut off; try again", name_length,
                            command);
    return g_steal_pointer(&reply);
}
