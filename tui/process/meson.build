tui_sources += files(
  'notices.c',
  'say.c',
  'signals.c',
)
