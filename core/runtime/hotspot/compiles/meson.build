core_sources += files(
  'asked.c',
  'growth.c',
  'huge_pages.c',
  'lookout.c',
  'queue.c',
  'running.c',
)
