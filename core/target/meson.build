core_sources += files(
  'discovery.c',
  'fleet.c',
  'journal.c',
  'recorder.c',
  'remote.c',
  'replay.c',
  'resolve.c',
  'scanner.c',
  'served.c',
  'slow_panes.c',
  'target.c',
  'watch.c',
)
