curses = dependency('ncursesw', include_type: 'system')

tui_library = static_library(
  'tui',
  files(
    'app.c',
    'change.c',
    'cmd_ceiling.c',
    'cmd_check.c',
    'cmd_console.c',
    'cmd_demo.c',
    'cmd_diff.c',
    'cmd_knob.c',
    'cmd_list.c',
    'cmd_record.c',
    'cmd_serve.c',
    'cmd_snapshot.c',
    'cmd_stacks.c',
    'comparison.c',
    'completion.c',
    'console/changes.c',
    'console/console.c',
    'console/dialog.c',
    'console/draw.c',
    'console/draw_alerts.c',
    'console/draw_detail.c',
    'console/draw_help.c',
    'console/draw_pane.c',
    'console/draw_table.c',
    'console/draw_tabs.c',
    'console/input.c',
    'console/keys.c',
    'console/layout.c',
    'console/limits.c',
    'console/loop.c',
    'console/replay.c',
    'console/terminal.c',
    'console/view.c',
    'journal.c',
    'notices.c',
    'output.c',
    'sampling.c',
    'signals.c',
  ),
  demo_source,
  dependencies: [plugins, curses],
)

tui = declare_dependency(link_with: tui_library, dependencies: [plugins, curses])

jittop = executable('jittop', 'main.c', dependencies: tui, install: true)

# `jittop demo` looks for the example beside jittop itself.
executable('jittop-probe-example', files('../examples/probe_example.c'), dependencies: probe, install: true)
