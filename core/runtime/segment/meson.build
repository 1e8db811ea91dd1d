core_sources += files(
  'jobs.c',
  'reader.c',
)
