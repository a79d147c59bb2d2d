bypass = executable('test_bypass', 'test_bypass.c', '../../tools/command/run/bypass.c', kwargs: test_options)
test('judging a bypass', bypass, suite: 'cpu', kwargs: common)

if system_blas.found() and openblas.found() and not is_sanitized
  foreach name : ['descriptors', 'options', 'profile', 'signals', 'starting', 'warnings']
    test('run ' + name, python, suite: 'command', env: variables,
      args: [pytest, files('test_@0@.py'.format(name))],
      kwargs: common + {'depends': [common['depends'], fixtures]})
  endforeach
endif
