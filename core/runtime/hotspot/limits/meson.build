core_sources += files(
  'change.c',
  'directives.c',
  'explain.c',
  'flags.c',
  'install.c',
  'leftovers.c',
  'listing.c',
  'plan.c',
  'reading.c',
)
