core_sources += files(
  'adb.c',
  'dumps.c',
  'shell.c',
)
