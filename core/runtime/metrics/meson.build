core_sources += files(
  'lists.c',
  'metrics.c',
)
