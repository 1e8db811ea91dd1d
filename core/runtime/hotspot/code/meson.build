core_sources += files(
  'asked_heaps.c',
  'asked_methods.c',
  'heaps.c',
  'methods.c',
  'tracker.c',
)
