tui_sources += files(
  'memory.c',
  'notices.c',
  'say.c',
  'signals.c',
)
