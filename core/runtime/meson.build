core_sources += files(
  'archive.c',
  'event_merger.c',
  'file_source.c',
  'process_source.c',
)

subdir('hotspot')
subdir('segment')
subdir('truffle')
subdir('uring')
