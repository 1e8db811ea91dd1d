embed = find_program('embed.py')

# Compiled in, so that `jittop demo` works wherever the program is.
demo_source = custom_target(
  input: 'demo/Demo.java',
  output: 'demo_source.c',
  command: [embed, 'jt_demo_source', '@INPUT@', '@OUTPUT@'],
)

install_data('jittop.rules.yml', 'jittop.schema.json')

configure_file(
  input: 'jittop.service.in',
  output: 'jittop.service',
  configuration: {'bindir': get_option('prefix') / get_option('bindir')},
  install_dir: 'lib/systemd/system',
)
