curses = dependency('ncursesw', include_type: 'system')

tui_sources = []
subdir('process')
subdir('console')
subdir('report')
subdir('cli')

tui_library = static_library(
  'tui',
  tui_sources,
  demo_source,
  report_style,
  dependencies: [plugins, curses],
)

tui = declare_dependency(link_with: tui_library, dependencies: [plugins, curses])

jittop = executable('jittop', 'main.c', dependencies: tui, install: true)

# `jittop demo` looks for the example beside jittop itself.
executable('jittop-probe-example', files('../examples/probe_example.c'), dependencies: probe, install: true)

# `jittop guard` looks for this beside jittop too. It is preloaded into programs that have no sanitizer.
shared_module(
  'jittop-leave',
  files('../core/leave/leave.c'),
  include_directories: root,
  override_options: 'b_sanitize=none',
  install: true,
  install_dir: 'lib/jittop',
)
