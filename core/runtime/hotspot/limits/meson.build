core_sources += files(
  'change.c',
  'directives.c',
  'explain.c',
  'flags.c',
  'install.c',
  'leftovers.c',
  'plan.c',
)
