#include "core/model/allocation.h"

#include <errno.h>
#include <stdlib.h>

void jt_out_of_memory(void)
{
    errno = ENOMEM; /* for the handler of the signal */
    abort();
}

void *jt_allocated(void *memory)
{
    if (!memory)
        jt_out_of_memory();
    return memory;
}
