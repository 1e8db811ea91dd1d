core_sources += files(
  'alerts.c',
  'collector.c',
  'plugin.c',
  'settings.c',
  'thresholds.c',
)
