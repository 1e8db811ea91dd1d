jittop-probe(3)

# NAME

jittop-probe - publish rings, savers, memory by job and knobs for jittop

# SYNOPSIS

```
#include <jittop-probe.h>

cc program.c $(pkg-config --cflags --libs jittop-probe)
```

# DESCRIPTION

This library lets *jittop*(1) watch your own program: its ring buffers, its
periodic writers, the memory of its jobs, and settings that can change while it
runs.

A program that opens a probe gets a private segment in /dev/shm, and shows up in
*jittop list*. Publishing an event takes no lock and no system call, and a reader
never blocks it. If the segment cannot be made, every call still works.

```
jittop_probe *probe = jittop_probe_open("shop", "1.0");
jittop_ring *ring = jittop_ring_new(probe, "history", JITTOP_OVERWRITE, 1024, 8, NULL);
jittop_ring_write(ring, 1);
jittop_probe_close(probe);
```

The header gives the contract of each function.

# SEE ALSO

*jittop*(1). In share/doc/jittop, probe.md is the guide, and probe-format.md the
segment's format. *jittop-probe-example* uses all of it.
