core_sources += files(
  'events.c',
  'file.c',
  'pools.c',
  'repository.c',
  'types.c',
  'unlisted.c',
)
