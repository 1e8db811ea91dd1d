core_sources += files(
  'reader.c',
)
