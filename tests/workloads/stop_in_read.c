/* Preloaded into jittop: stops it once it has asked for the long reply that $STOP_AFTER names. */
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

ssize_t send(int fd, const void *request, size_t length, int flags);

ssize_t send(int fd, const void *request, size_t length, int flags)
{
    ssize_t sent = syscall(SYS_sendto, fd, request, length, flags, NULL, 0);
    const char *marker = getenv("STOP_AFTER");
    if (marker && memmem(request, length, marker, strlen(marker)))
        raise(SIGSTOP);
    return sent;
}
