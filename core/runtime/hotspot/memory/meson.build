core_sources += files(
  'exports.c',
  'layout.c',
  'vm.c',
)
