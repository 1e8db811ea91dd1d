executable('bench_page', 'bench/page.c', dependencies: core)

executable('bench_probe', 'bench/probe.c', dependencies: probe)

executable('bench_scale', 'bench/scale.c', dependencies: tui)

executable('bench_stops', 'bench/stops.c', dependencies: core)

# Tests and benchmarks preload these; building them here puts them under the same warnings.
shared_module('mishaps', 'workloads/mishaps.c', override_options: 'b_sanitize=none')
shared_module('stop_in_read', 'workloads/stop_in_read.c', override_options: 'b_sanitize=none')

executable('planted', 'threads/planted.c', dependencies: core, build_by_default: false)

executable('grower', 'workloads/grower.c', dependencies: probe, include_directories: include_directories('..'))

executable('print_series', 'workloads/print_series.c', dependencies: core)

jvm_image = files('unit/jvm_image.c', 'unit/jvm_image_exports.c')
fuzz_targets = files('fuzz/jvm_memory.c', 'fuzz/metrics.c', 'fuzz/proc.c', 'fuzz/rig.c', 'fuzz/targets.c') + jvm_image

fuzzer = static_library('fuzzer', 'fuzz/main.c', fuzz_targets, dependencies: tui, build_by_default: false)
if get_option('fuzz')
  executable('fuzz', link_whole: fuzzer, link_args: '-fsanitize=fuzzer', dependencies: tui)
endif

cmocka = dependency('cmocka', required: get_option('tests'), include_type: 'system')
if not cmocka.found()
  subdir_done()
endif

unit_tests = [
  'alerts',
  'areas',
  'canvas',
  'containers',
  'deopts',
  'diff',
  'event_merger',
  'exposition',
  'flags',
  'fleet',
  'fleet_list',
  'frames',
  'fuzz',
  'growth',
  'guard_events',
  'guest',
  'hub',
  'jvm_damage',
  'jvm_memory',
  'jvm_races',
  'mappings',
  'memstat',
  'metrics',
  'offenders',
  'overview_screen',
  'pace',
  'patrol',
  'pattern',
  'plan',
  'probe',
  'query',
  'recording',
  'report_pictures',
  'report_words',
  'rules',
  'runtime',
  'screen',
  'sorting',
  'sources',
  'stop',
  'storms',
  'survey',
  'thread_meter',
  'undo',
  'units',
  'verdict',
  'warmup',
  'watch',
  'words',
]

fixtures = '-DFIXTURES="@0@"'.format(meson.current_source_dir() / 'fixtures')
stand_in = static_library('stand_in', 'unit/stand_in.c', c_args: fixtures, dependencies: [tui, cmocka])

jvm_rig = files('unit/jvm_rig.c') + jvm_image
more_sources = {'fuzz': fuzz_targets, 'jvm_damage': jvm_rig, 'jvm_memory': jvm_rig, 'jvm_races': jvm_rig}

foreach name : unit_tests
  program = executable(
    'test_' + name,
    'unit/test_@0@.c'.format(name),
    more_sources.get(name, []),
    c_args: fixtures,
    link_with: stand_in,
    dependencies: [tui, probe, cmocka],
  )
  test(name, program)
endforeach

executable('uring_user', 'workloads/uring_user.c', dependencies: dependency('liburing', required: get_option('tests'), disabler: true))
