core_sources += files(
  'reader.c',
  'records.c',
  'segment.c',
)
