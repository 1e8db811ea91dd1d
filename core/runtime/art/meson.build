core_sources += files(
  'adb.c',
  'art.c',
  'dumps.c',
  'saver.c',
  'shell.c',
  'source.c',
)
