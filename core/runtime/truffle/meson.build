core_sources += files(
  'log.c',
  'log_file.c',
  'truffle.c',
)
