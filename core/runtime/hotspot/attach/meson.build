core_sources += files(
  'attach.c',
  'gate.c',
  'trigger.c',
)
