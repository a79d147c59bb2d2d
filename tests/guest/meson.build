if system_blas.found() and openblas.found() and not is_sanitized
  stand_in = shared_library('stand_in', 'stand_in.c', dependencies: headers,
    link_args: ['-Wl,--no-as-needed', '-lopenblas'])
  guests = [
    executable('guest', 'arithmetic.c', 'interruptions.c', 'main.c', 'process.c', 'state.c',
      c_args: '-frounding-math', link_with: stand_in, dependencies: [headers, libc, openblas]),
    shared_module('no_gpu', 'no_gpu.c'),
    executable('loading', 'loading.c', export_dynamic: true, include_directories: '..',
      dependencies: [headers, libc]),
  ]
  foreach name, definitions : {'module': [], 'broken_module': ['-DIS_BROKEN']}
    guests += shared_module(name, 'module.c', c_args: definitions, link_args: '-Wl,-z,now,-z,relro',
      dependencies: [headers, openblas])
  endforeach
  foreach name : ['drivers', 'guest', 'loading', 'sharing']
    test(name, python, suite: 'command', env: variables, args: [pytest, files('test_@0@.py'.format(name))],
      kwargs: common + {'depends': [common['depends'], guests, safety_programs, fixtures, load_hook]})
  endforeach
endif
