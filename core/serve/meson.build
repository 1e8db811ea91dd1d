core_sources += files(
  'connections.c',
  'hub.c',
  'interest.c',
  'metrics.c',
  'parameters.c',
  'routes.c',
  'server.c',
  'tokens.c',
)
