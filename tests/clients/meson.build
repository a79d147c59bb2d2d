# The quick part. The whole takes minutes: tests/clients/run.py BACKEND.
if not is_sanitized
  foreach backend : ['cpu', 'opencl', 'cuda']
    test('clients on ' + backend, python, args: [files('run.py'), backend, '--quick'],
      suite: backend, env: variables, kwargs: common)
  endforeach
endif
