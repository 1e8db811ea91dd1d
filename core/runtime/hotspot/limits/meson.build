core_sources += files(
  'change.c',
  'directives.c',
  'explain.c',
  'export.c',
  'flags.c',
  'install.c',
  'leftovers.c',
  'plan.c',
)
