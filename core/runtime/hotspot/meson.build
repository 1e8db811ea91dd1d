core_sources += files(
  'launchers.c',
  'log4j.c',
)

subdir('attach')
subdir('compile_memory')
subdir('compiles')
subdir('events')
subdir('jfr')
subdir('jolokia')
subdir('jvm')
subdir('limits')
subdir('logs')
subdir('replies')
subdir('traces')
