core_libraries = [glib, jansson, dependency('threads'), cc.find_library('m'), cc.find_library('dl')]
foreach name : ['expat', 'inih', 'libzstd', 'sqlite3', 'zlib']
  core_libraries += dependency(name, include_type: 'system')
endforeach

# These are loaded on demand (os/library.h), under the name that the linker would have given.
sonames = []
foreach name : ['archive', 'curl', 'microhttpd']
  library = dependency('lib' + name, include_type: 'system')
  core_libraries += library.partial_dependency(compile_args: true, includes: true)
  headers = run_command('objdump', '-p', library.get_variable('libdir') / 'lib@0@.so'.format(name), check: true)
  sonames += '-DJT_SONAME_@0@="@1@"'.format(name.to_upper(), headers.stdout().split('SONAME')[1].split()[0])
endforeach

# A folder includes only those before it; ./dev lint checks that.
core_sources = []
foreach folder : ['model', 'os', 'net', 'metrics', 'runtime', 'collect', 'store', 'target', 'serve']
  subdir(folder)
endforeach

core_library = static_library(
  'core',
  core_sources,
  c_args: sonames + ['-DJT_RUNTIMES=' + runtime_list],
  include_directories: root,
  dependencies: core_libraries,
)

core = declare_dependency(link_with: core_library, include_directories: root, dependencies: core_libraries)

subdir('probe')
