core_sources += files(
  'jolokia.c',
)
