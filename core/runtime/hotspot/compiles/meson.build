core_sources += files(
  'asked.c',
  'glance.c',
  'growth.c',
  'huge_pages.c',
  'lookout.c',
  'posts.c',
  'queue.c',
  'running.c',
  'sightings.c',
)
