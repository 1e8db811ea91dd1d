probe_sources = files('jobs.c', 'records.c', 'segment.c')

probe_library = both_libraries(
  'jittop-probe',
  probe_sources,
  include_directories: root,
  dependencies: dependency('threads'),
  version: '1.0.0',
  install: true,
)

probe = declare_dependency(
  link_with: probe_library.get_static_lib(),
  include_directories: '.',
  dependencies: dependency('threads'),
)

install_headers('jittop-probe.h')

import('pkgconfig').generate(
  probe_library,
  name: 'jittop-probe',
  description: 'Publishes rings, savers, memory by job and knobs for jittop',
)
