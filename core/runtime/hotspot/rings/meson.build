core_sources += files(
  'event_history.c',
  'log4j.c',
)
