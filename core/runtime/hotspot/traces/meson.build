core_sources += files(
  'commands.c',
  'flight_guard.c',
  'switch.c',
  'traces.c',
)
