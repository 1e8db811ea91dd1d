core_sources += files(
  'compile_memory.c',
  'reader.c',
)
