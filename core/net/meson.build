core_sources += files(
  'access.c',
  'connection.c',
  'http.c',
  'loopback.c',
  'reply.c',
  'url.c',
)
