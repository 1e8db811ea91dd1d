core_sources += files(
  'exposition.c',
  'mappings.c',
  'page.c',
  'rows.c',
  'selector.c',
  'series_line.c',
  'term.c',
)
core_sources += metric_names
