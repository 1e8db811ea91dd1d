core_sources += files(
  'follower.c',
  'launch.c',
  'log.c',
  'truffle.c',
)
