core_sources += files(
  'api.c',
  'delegate.c',
  'named_server.c',
  'opened.c',
  'own_page.c',
  'prometheus.c',
  'rebuilt.c',
  'rerun.c',
  'roster.c',
  'scrapes.c',
  'second_hand.c',
  'stale.c',
  'stored.c',
)
subdir('listing')
