public_headers = files('base.h', 'blas.h', 'context.h', 'factor.h', 'interop.h', 'market.h', 'mat.h',
  'matrix.h', 'reflector.h', 'scalar.h', 'solver.h', 'sparse.h', 'spectrum.h', 'view.h')
install_headers('backend.h', public_headers, subdir: 'blasmux')

subdir('backend')
