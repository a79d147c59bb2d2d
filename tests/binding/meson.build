# The tests compile these again with each convention. Here they get the project's warnings and lint.
static_library('binding_fixtures', 'blas.c', 'caller.c', 'cblas.c', 'forwarder.c', 'host.c', 'no_mprotect.c',
  c_args: ['-DILP64', '-DWITH_CBLAS'])

if system_blas.found() and openblas.found() and not is_sanitized
  test('binding', python, suite: 'command', env: variables, args: [pytest, files('test_binding.py')],
    kwargs: common + {'depends': [common['depends'], fixtures]})
endif
