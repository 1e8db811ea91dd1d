core_sources += files(
  'export.c',
  'jdks.c',
  'launch_flags.c',
  'options.c',
)
