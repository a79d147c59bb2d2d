on_mats = executable('test_mats', 'test_mats.c', link_with: support, kwargs: test_options)
foreach backend : ['cpu'] + devices
  test('LAPACK on Mats on ' + backend, on_mats, suite: backend, env: {'BLASMUX_BACKEND': backend, 'BLASMUX_STRICT': '1'},
    kwargs: common)
endforeach

faults = executable('test_faults', 'test_faults.c', link_with: [support, suite], kwargs: test_options)
test('faults in LAPACK', faults, suite: 'faulty', env: {'BLASMUX_BACKEND': 'faulty'}, kwargs: common)

as_a_vendor = variables + {'BLASMUX_BACKEND': 'faulty', 'FAULTY_LAPACK': '1'}
test('LAPACK on Mats by a vendor', on_mats, suite: 'faulty', env: as_a_vendor, kwargs: common)
test('faults in a vendor\'s LAPACK', faults, suite: 'faulty', env: as_a_vendor, kwargs: common)

if not is_sanitized
  netlib = files('netlib.py')
  test('Netlib\'s LAPACK on faulty', python, args: [netlib, 'faulty', '--brief'], suite: 'faulty', env: variables,
    kwargs: common)
  test('Netlib\'s LAPACK by a vendor', python, args: [netlib, 'faulty', '--brief', '--types=sz'], suite: 'faulty',
    env: as_a_vendor, kwargs: common)
  foreach type, suites : suites_in + {'d': ['long']}
    test('Netlib\'s LAPACK on opencl in ' + type, python, args: [netlib, 'opencl', '--brief', '--types', type],
      suite: ['opencl'] + suites, env: variables, kwargs: common)
  endforeach
  test('Netlib\'s LAPACK on cuda', python, args: [netlib, 'cuda', '--brief'], suite: 'cuda', env: variables,
    kwargs: common)

  words = [pytest, files('test_entrance.py', 'test_programs.py', 'test_tools.py'), '-m']
  test('LAPACK', python, suite: 'command', args: [words, 'not long'], env: variables, kwargs: common)
  test('long LAPACK', python, suite: ['command', 'long'], args: [words, 'long'], env: variables,
    kwargs: common)
endif
