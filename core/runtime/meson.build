core_sources += files(
  'archive.c',
  'ceiling.c',
  'changes.c',
  'copies.c',
  'event_merger.c',
  'exclusion.c',
  'file_source.c',
  'guest.c',
  'gzip_check.c',
  'java_launch.c',
  'layers.c',
  'limits.c',
  'memory_ledger.c',
  'memory_record.c',
  'page_source.c',
  'policy.c',
  'process_source.c',
  'questions.c',
  'rings.c',
  'runtime.c',
  'savers.c',
  'size_trial.c',
  'subject.c',
  'unpacking.c',
)

# One folder each, which defines jt_NAME_runtime. They are asked in this order, and a guest follows its host.
runtimes = [
  'hotspot',
  'segment',
  'truffle',
  'uring',
  'matsa',
  'art',
  'metrics',
]

runtime_list = ''
foreach runtime : runtimes
  subdir(runtime)
  runtime_list += 'RUNTIME(@0@)'.format(runtime)
endforeach
