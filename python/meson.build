package_files = ['__init__.py', '__main__.py', '_info.py', '_install.py', '_library.py', '_profile.py', 'py.typed']

load_hook = shared_module('load_hook', '../core/binding/load_hook.c', name_prefix: '',
  install: get_option('python'), install_dir: private_dir, kwargs: core_options)

if get_option('python')
  foreach name : package_files
    install_data('blasmux' / name, install_dir: package_dir, install_tag: 'python-runtime')
  endforeach
else
  # Links that mirror an install, so that the package runs with this folder in PYTHONPATH.
  links = {'bin/blasmux': command.full_path(), 'lib/libblasmux.so.0': libblasmux.full_path(),
           'lib/blasmux/load_hook.so': load_hook.full_path()}
  foreach name : package_files
    links += {name: meson.current_source_dir() / 'blasmux' / name}
  endforeach
  in_place = meson.current_build_dir() / 'blasmux'
  run_command('mkdir', '-p', in_place / 'bin', in_place / 'lib/blasmux', check: true)
  foreach name, target : links
    run_command('ln', '-sfn', target, in_place / name, check: true)
  endforeach
endif
