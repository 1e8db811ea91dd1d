tui_sources += files(
  'notices.c',
  'signals.c',
)
