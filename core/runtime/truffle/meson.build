core_sources += files(
  'log.c',
)
