core_sources += files(
  'fdinfo.c',
)
