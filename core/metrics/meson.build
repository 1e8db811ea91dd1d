core_sources += files(
  'exposition.c',
  'mappings.c',
  'page.c',
  'picks.c',
  'process_figures.c',
  'rows.c',
  'selector.c',
  'series_line.c',
  'term.c',
)
core_sources += metric_names
