core_libraries = [glib, jansson, dependency('threads'), cc.find_library('m'), cc.find_library('dl')]
foreach name : ['expat', 'inih', 'libzstd', 'sqlite3', 'zlib']
  core_libraries += dependency(name, include_type: 'system')
endforeach

# These are loaded on demand (source/library.h), under the name that the linker would have given.
sonames = []
foreach name : ['curl', 'microhttpd', 'zip']
  library = dependency('lib' + name, include_type: 'system')
  core_libraries += library.partial_dependency(compile_args: true, includes: true)
  headers = run_command('objdump', '-p', library.get_variable('libdir') / 'lib@0@.so'.format(name), check: true)
  sonames += '-DJT_SONAME_@0@="@1@"'.format(name.to_upper(), headers.stdout().split('SONAME')[1].split()[0])
endforeach

core_library = static_library(
  'core',
  files(
    'model/activity.c',
    'model/canvas.c',
    'model/error.c',
    'model/filter.c',
    'model/history.c',
    'model/json.c',
    'model/json_decode.c',
    'model/method.c',
    'model/query.c',
    'model/rate.c',
    'model/snapshot.c',
    'model/table.c',
    'model/tally.c',
    'model/text.c',
    'model/timeline.c',
    'model/units.c',
    'poll/alerts.c',
    'poll/collector.c',
    'poll/discovery.c',
    'poll/fleet.c',
    'poll/glimpses.c',
    'poll/intake.c',
    'poll/plugin.c',
    'poll/recorder.c',
    'poll/remote.c',
    'poll/replay.c',
    'poll/resolve.c',
    'poll/scanner.c',
    'poll/served.c',
    'poll/settings.c',
    'poll/taps.c',
    'poll/target.c',
    'poll/thresholds.c',
    'poll/watch.c',
    'serve/hub.c',
    'serve/metrics.c',
    'serve/routes.c',
    'serve/server.c',
    'serve/tokens.c',
    'source/access.c',
    'source/archive.c',
    'source/attach.c',
    'source/attach_gate.c',
    'source/cgroup.c',
    'source/codelist.c',
    'source/compilation_xml.c',
    'source/compile_task.c',
    'source/compiler_threads.c',
    'source/events.c',
    'source/file.c',
    'source/hotspot_log.c',
    'source/http.c',
    'source/io.c',
    'source/jfr_events.c',
    'source/jfr_file.c',
    'source/jfr_pools.c',
    'source/jfr_repository.c',
    'source/jfr_types.c',
    'source/jolokia.c',
    'source/jvm.c',
    'source/launch.c',
    'source/lease.c',
    'source/library.c',
    'source/local.c',
    'source/logcompilation.c',
    'source/own_logs.c',
    'source/perfdata.c',
    'source/process.c',
    'source/sandbox.c',
    'source/segment.c',
    'source/tail.c',
    'source/truffle_log.c',
    'source/uring.c',
    'store/chain.c',
    'store/config.c',
    'store/database.c',
    'store/frame_decode.c',
    'store/frame_encode.c',
    'store/ini.c',
    'store/marks.c',
    'store/playback.c',
    'store/recording.c',
  ),
  c_args: sonames,
  include_directories: root,
  dependencies: core_libraries,
)

core = declare_dependency(link_with: core_library, include_directories: root, dependencies: core_libraries)

subdir('probe')
