core_sources += files(
  'cgroup.c',
  'denial.c',
  'io.c',
  'lease.c',
  'library.c',
  'process.c',
  'room.c',
  'room_watch.c',
  'sandbox.c',
  'shared_memory.c',
  'tail.c',
)
