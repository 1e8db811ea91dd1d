core_sources += files(
  'exposition.c',
  'page.c',
  'series_line.c',
)
