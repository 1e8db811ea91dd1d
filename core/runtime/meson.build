core_sources += files(
  'archive.c',
  'ceiling.c',
  'event_merger.c',
  'file_source.c',
  'java_launch.c',
  'memory_ledger.c',
  'memory_record.c',
  'process_source.c',
)

subdir('art')
subdir('hotspot')
subdir('matsa')
subdir('segment')
subdir('truffle')
subdir('uring')
