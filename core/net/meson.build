core_sources += files(
  'access.c',
  'http.c',
  'loopback.c',
  'reply.c',
  'url.c',
)
