core_sources += files(
  'inlining_reasons.c',
  'origins.c',
)
