# The quick part. The whole takes minutes: tests/clients/run.py BACKEND.
if not is_sanitized
  foreach backend : ['cpu', 'opencl', 'cuda']
    test('clients on ' + backend, python, args: [files('run.py'), backend, '--quick'],
      suite: backend, env: variables, kwargs: common)
  endforeach
endif

if not is_sanitized
  words = [pytest, files('test_whole_jobs.py'), '-m']
  test('whole jobs', python, suite: 'command', args: [words, 'not long'], env: variables,
    kwargs: common + {'depends': [common['depends'], load_hook]})
  test('all whole jobs', python, suite: ['command', 'long', 'exhaustive'], args: [words, 'long'],
    env: variables, kwargs: common)
endif

if not is_sanitized
  words = [pytest, files('test_openblas.py'), '-m']
  test('openblas', python, suite: 'command', args: [words, 'not long'], env: variables, kwargs: common)
  test('long openblas', python, suite: ['command', 'long'], args: [words, 'long'], env: variables,
    kwargs: common)
  # They are skipped unless CONDA_PYTHON and JULIA name the programs.
  test('conda and julia', python, suite: ['opencl', 'long'], args: [files('run.py'), 'opencl', 'conda', 'julia'],
    env: variables, kwargs: common)
endif
