core_sources += files(
  'connections.c',
  'hub.c',
  'metrics.c',
  'routes.c',
  'server.c',
  'tokens.c',
)
