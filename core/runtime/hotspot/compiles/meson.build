core_sources += files(
  'growth.c',
  'huge_pages.c',
  'queue.c',
  'running.c',
)
