embed = find_program('embed.py')

# Compiled in, so that `jittop demo` works wherever the program is.
demo_source = custom_target(
  input: 'demo/Demo.java',
  output: 'demo_source.c',
  command: [embed, 'jt_demo_source', '@INPUT@', '@OUTPUT@'],
)

report_style = custom_target(
  input: 'report.css',
  output: 'report_style.c',
  command: [embed, 'jt_report_style', '@INPUT@', '@OUTPUT@'],
)

metric_names = custom_target(
  input: 'metrics.ini',
  output: 'metric_names.c',
  command: [embed, 'jt_metric_names', '@INPUT@', '@OUTPUT@'],
)

install_data('jittop.rules.yml', 'jittop.schema.json', 'metrics.ini')
install_subdir('kubernetes', install_dir: get_option('datadir') / 'jittop')

configure_file(
  input: 'jittop.service.in',
  output: 'jittop.service',
  configuration: {'bindir': get_option('prefix') / get_option('bindir')},
  install_dir: 'lib/systemd/system',
)

datadir = get_option('datadir')
install_data('completions/jittop.bash', rename: 'jittop', install_dir: datadir / 'bash-completion/completions')
install_data('completions/_jittop', install_dir: datadir / 'zsh/vendor-completions')
install_data('completions/jittop.fish', install_dir: datadir / 'fish/vendor_completions.d')
install_subdir('../docs', strip_directory: true, install_dir: datadir / 'doc/jittop')

scdoc = find_program('scdoc', required: get_option('man'))
foreach page : scdoc.found() ? ['jittop.1', 'jittop-probe.3', 'jittop-config.5'] : []
  custom_target(
    input: 'man' / page + '.scd',
    output: page,
    command: scdoc,
    feed: true,
    capture: true,
    install: true,
    install_dir: get_option('mandir') / 'man' + page.split('.')[-1],
  )
endforeach
