core_sources += files(
  'census.c',
  'exports.c',
  'java_method.c',
  'java_threads.c',
  'layout.c',
  'standing.c',
  'vm.c',
)
