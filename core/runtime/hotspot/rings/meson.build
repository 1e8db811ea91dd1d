core_sources += files(
  'log4j.c',
)
