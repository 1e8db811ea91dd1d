project(
  'jittop',
  'c',
  version: '0.2.0',
  license: 'MIT',
  meson_version: '>= 0.61',
  default_options: ['c_std=gnu11', 'warning_level=2', 'buildtype=debugoptimized'],
)

cc = meson.get_compiler('c')
add_project_arguments(
  '-D_GNU_SOURCE',
  '-DJT_VERSION="@0@"'.format(meson.project_version()),
  cc.get_supported_arguments(
    '-Wconversion',
    '-Wno-sign-conversion',
    '-Wformat=2',
    '-Wmissing-prototypes',
    '-Wshadow',
    '-Wstrict-prototypes',
    '-Wundef',
    '-Wvla',
    '-Wwrite-strings',
    # Descriptors name the fields that they use, and leave the rest zero.
    '-Wno-missing-field-initializers',
  ),
  language: 'c',
)

if get_option('fuzz')
  add_project_arguments('-fsanitize=fuzzer-no-link', '-fno-sanitize-recover=all', language: 'c')
endif

root = include_directories('.')
glib = dependency('glib-2.0', version: '>= 2.72', include_type: 'system')
jansson = dependency('jansson', version: '>= 2.13', include_type: 'system')

# Every build declares it, so that clang-tidy finds its flags.
annotations = shared_library(
  'glib_annotations',
  'tests/threads/glib_annotations.c',
  dependencies: [glib, cc.find_library('dl')],
  build_by_default: false,
)
if get_option('b_sanitize') == 'thread'
  glib = declare_dependency(link_with: annotations, dependencies: glib)
endif

subdir('share')
subdir('core')
subdir('plugins')
subdir('tui')
subdir('tests')
