core_sources += files(
  'heaps.c',
  'methods.c',
)
