core_sources += files(
  'areas.c',
  'cpu_use.c',
  'division.c',
  'gc_counters.c',
  'memory_use.c',
  'nmt.c',
  'thread_kinds.c',
  'tracking.c',
)
