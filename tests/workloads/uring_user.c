/* Leaves 5 completions unread in an io_uring, and waits. */
#include <liburing.h>
#include <stdio.h>

int main(void)
{
    struct io_uring ring;
    int result = io_uring_queue_init(8, &ring, 0);
    for (int i = 0; result == 0 && i < 5; i++)
        io_uring_prep_nop(io_uring_get_sqe(&ring));
    printf("READY %s\n", result == 0 && io_uring_submit(&ring) == 5 ? "with a ring" : "without");
    fflush(stdout);
    return getchar() < 0;
}
