/* Leaves 5 completions unread in an io_uring, and waits. With an argument it keeps the ring busy instead. */
#include <liburing.h>
#include <stdio.h>

static int submit(struct io_uring *ring, int count)
{
    for (int i = 0; i < count; i++)
        io_uring_prep_nop(io_uring_get_sqe(ring));
    return io_uring_submit(ring);
}

int main(int argc, char **argv)
{
    (void)argv;
    bool busy = argc > 1;
    struct io_uring ring;
    bool works = io_uring_queue_init(busy ? 1024 : 8, &ring, 0) == 0 && submit(&ring, 5) == 5;
    printf("READY %s\n", works ? "with a ring" : "without");
    fflush(stdout);
    if (!works || !busy)
        return getchar() < 0;
    for (;;) {
        io_uring_cq_advance(&ring, io_uring_cq_ready(&ring));
        submit(&ring, 1024);
    }
}
