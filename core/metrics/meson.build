core_sources += files(
  'page.c',
)
