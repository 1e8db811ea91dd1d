core_sources += files(
  'compile_memory.c',
  'reader.c',
  'table.c',
)
