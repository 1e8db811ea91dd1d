plugins_library = static_library(
  'plugins',
  files(
    'ceilings/actions.c',
    'ceilings/ceiling.c',
    'ceilings/ceilings.c',
    'ceilings/change.c',
    'ceilings/control.c',
    'ceilings/directives.c',
    'ceilings/export.c',
    'ceilings/install.c',
    'ceilings/pattern.c',
    'ceilings/plan.c',
    'codecache/codecache.c',
    'compiles/compiles.c',
    'compiles/growth.c',
    'compiles/queue.c',
    'memstat/feed.c',
    'memstat/ledger.c',
    'memstat/memstat.c',
    'memstat/reader.c',
    'memstat/record.c',
    'registry.c',
    'targets/targets.c',
  ),
  dependencies: core,
)

plugins = declare_dependency(link_with: plugins_library, dependencies: core)
