core_sources += files(
  'fdinfo.c',
  'uring.c',
)
