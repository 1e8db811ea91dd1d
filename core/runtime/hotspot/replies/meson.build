core_sources += files(
  'codelist.c',
  'compile_task.c',
  'event_rings.c',
  'room_replies.c',
)
