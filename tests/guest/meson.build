if system_blas.found() and openblas.found() and not is_sanitized
  stand_in = shared_library('stand_in', 'stand_in.c', dependencies: headers,
    link_args: ['-Wl,--no-as-needed', '-lopenblas'])
  guests = [
    executable('guest', 'arithmetic.c', 'interruptions.c', 'main.c', 'process.c', 'state.c',
      c_args: '-frounding-math', link_with: stand_in, dependencies: [headers, libc, openblas]),
    shared_module('no_gpu', 'no_gpu.c'),
    shared_module('reloading', 'reloading.c', dependencies: libc),
  ]
  foreach name : ['drivers', 'guest', 'sharing']
    test(name, python, suite: 'command', env: variables, args: [pytest, files('test_@0@.py'.format(name))],
      kwargs: common + {'depends': [common['depends'], guests, safety_programs, fixtures]})
  endforeach
endif
