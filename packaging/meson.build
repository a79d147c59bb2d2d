# What other builds need to find blasmux. Every path is relative to the file that holds it, so an
# installed tree can be moved.
libdir = get_option('prefix') / get_option('libdir')
paths = configuration_data({
  'version': meson.project_version(),
  'include_from_lib': run_command(relative_path, libdir, get_option('prefix') / get_option('includedir'),
    check: true).stdout().strip(),
  # Under /usr the loader finds the library by itself.
  'rpath': get_option('prefix') == '/usr' ? '' : '-Wl,-rpath,${libdir} ',
})
foreach name : ['blasmux.pc', 'blasmux-lapack.pc']
  configure_file(input: name + '.in', output: name, configuration: paths,
    install_dir: get_option('libdir') / 'pkgconfig')
endforeach
foreach name : ['blasmux-config.cmake', 'blasmux-config-version.cmake']
  configure_file(input: name + '.in', output: name, configuration: paths, format: 'cmake@',
    install_dir: get_option('libdir') / 'cmake/blasmux')
endforeach

install_man('blasmux.1')
install_data('completion.bash', rename: 'blasmux',
  install_dir: get_option('datadir') / 'bash-completion/completions')
