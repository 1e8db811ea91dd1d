core_sources += files(
  'alerts.c',
  'collector.c',
  'demand.c',
  'needs.c',
  'plugin.c',
  'sample.c',
  'settings.c',
  'thresholds.c',
)
