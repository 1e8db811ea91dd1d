core_sources += files(
  'ring_sampler.c',
)
