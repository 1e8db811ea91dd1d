core_sources += files(
  'agreement.c',
  'census.c',
  'code_heap.c',
  'code_map.c',
  'exports.c',
  'heap_blocks.c',
  'java_method.c',
  'java_threads.c',
  'layout.c',
  'nmethod.c',
  'standing.c',
  'vm.c',
)
