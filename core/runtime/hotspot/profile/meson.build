core_sources += files(
  'interpreted.c',
  'profiler.c',
  'sampled_threads.c',
)
