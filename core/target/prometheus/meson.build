core_sources += files(
  'api.c',
  'prometheus.c',
  'roster.c',
  'stale.c',
)
subdir('listing')
