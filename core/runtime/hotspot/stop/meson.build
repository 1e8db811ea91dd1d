core_sources += files(
  'order.c',
  'releases.c',
  'sentry.c',
)
