core_sources += files(
  'agent.c',
  'lists.c',
  'metrics.c',
  'page_reply.c',
)
