core_sources += files(
  'leftovers.c',
)
