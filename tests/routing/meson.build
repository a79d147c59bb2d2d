history = executable('test_history', 'test_history.c', '../../core/route/history.c', kwargs: test_options)
test('history', history, suite: 'cpu', kwargs: common)

if system_blas.found() and openblas.found() and not is_sanitized
  scripted = [
    executable('scenes', 'clock.c', 'scenes.c', export_dynamic: true, kwargs: test_options),
    shared_module('scripted_blas', 'scripted_blas.c', dependencies: [headers, libc],
      link_args: ['-Wl,--no-as-needed', '-lopenblas']),
  ]
  test('router', python, suite: 'faulty', env: variables, args: [pytest, files('test_router.py')],
    kwargs: common + {'depends': [common['depends'], scripted, guests]})
endif
