core_sources += files(
  'compiler_threads.c',
  'jvm.c',
  'jvm_tmp.c',
  'perfdata.c',
  'zgc_heap.c',
)
