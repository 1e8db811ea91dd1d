core_sources += files(
  'export.c',
  'jdks.c',
)
