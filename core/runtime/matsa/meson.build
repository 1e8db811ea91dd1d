core_sources += files(
  'matsa.c',
)
