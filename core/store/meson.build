core_sources += files(
  'chain.c',
  'config.c',
  'config_ceilings.c',
  'database.c',
  'frame_decode.c',
  'frame_encode.c',
  'frame_trim.c',
  'marks.c',
  'new_file.c',
  'playback.c',
  'recording.c',
  'target_words.c',
)
