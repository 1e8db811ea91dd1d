#include "core/source/attach.h"

#include "core/source/attach_gate.h"
#include "core/source/sandbox.h"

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

static int connect_to(const JtProcess *process, int handle, const JtDeadline *deadline, GError **error)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    g_snprintf(address.sun_path, sizeof address.sun_path, "/proc/self/fd/%d", handle);
    g_auto(JtFd) fd = socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    int cause = fd < 0 ? errno : EAGAIN;
    while (fd >= 0 && (cause = connect_as(&process->status, fd, &address)) == EAGAIN && jt_deadline_pause(deadline))
        continue;
    struct ucred peer = {0};
    socklen_t size = sizeof peer;
    if (cause == EAGAIN)
        g_set_error(error, JT_ERROR, JT_ERROR_TIMEOUT, NO_ANSWER);
    else if (cause)
        g_set_error(error, JT_ERROR, cause == EACCES ? JT_ERROR_PERMISSION : JT_ERROR_FAILED,
                    "cannot connect to the JVM's /tmp/.java_pid%d: %s", process->status.inner_pid, g_strerror(cause));
    else if (getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &peer, &size) < 0 || peer.pid != process->pid)
        g_set_error(error, JT_ERROR, JT_ERROR_FAILED,
                    "the JVM's /tmp/.java_pid%d leads to another process (%d); give each JVM a /tmp of its own",
                    process->status.inner_pid, peer.pid);
    else
        return g_steal_fd(&fd);
    return -1;
}

static int open_connection(JtAttach *attach, JtJvm *jvm, const JtDeadline *deadline, GError **error)
{
    JtProcess *process = jvm->process;
    if (!jt_process_refresh(process, error) || !jt_attach_possible(jvm, error))
        return -1;
    g_auto(JtFd) tmp = jt_sandbox_tmp(process, error);
    if (tmp < 0)
        return -1;
    g_auto(JtFd) handle = jt_attach_find_socket(jvm, tmp);
    if (handle < 0 && errno == ENOENT) {
        if (!jt_attach_start_listener(jvm, tmp, &attach->signalled, deadline, error))
            return -1;
        handle = jt_attach_find_socket(jvm, tmp);
    }
    if (handle < 0) {
        g_set_error(error, JT_ERROR, JT_ERROR_FAILED, "the JVM's /tmp/.java_pid%d is not its own socket; remove it",
                    process->status.inner_pid);
        return -1;
    }
    int fd = connect_to(process, handle, deadline, error);
    /* With the socket proven to be this process's, its pid cannot have passed to another unless it has ended. */
    if (fd >= 0 && !jt_process_refresh(process, error))
        jt_close(&fd);
    return fd;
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
static char *exchange(JtAttach *attach, JtJvm *jvm, const GString *request, long *status, const JtDeadline *deadline,
                      GError **error)
{
    g_auto(JtFd) fd = open_connection(attach, jvm, deadline, error);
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
    g_autofree char *reply = exchange(attach, jvm, request, &status, deadline, error);
    if (reply && status == 0 && !g_ascii_isdigit(*reply))
        return jt_fail(error, JT_ERROR_MALFORMED, "the JVM's reply was cut off; try again");
    if (reply)
        attach->protocol = status == 0 && strstr(reply, "streaming") ? 2 : 1;
    return reply != NULL;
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
    g_autofree char *reply = exchange(attach, jvm, request, &status, deadline, error);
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
