core_includes = include_directories('.')
core_options = {
  'include_directories': core_includes,
  'dependencies': [headers, libc],
  'gnu_symbol_visibility': 'hidden',
}

# The parts with no state, which the command and the tests link too.
routines = static_library('routines',
  'base/replace.c', 'base/text.c', 'observe/ledger.c', 'observe/probe.c', 'observe/residual.c',
  'observe/spectral_residual.c', 'route/tuning.c',
  'routine/arguments.c', 'routine/call.c', 'routine/describe.c', 'routine/host.c', 'routine/lapack.c',
  'routine/lapack_costs.c', 'routine/operand.c', 'routine/rotations.c', 'routine/spectral.c', 'routine/split.c',
  'routine/workload.c',
  'stream/order.c', 'stream/plan.c', 'stream/tiles.c',
  custom_target(output: 'routine_table.c', command: generate, depend_files: generator_inputs),
  link_whole: catalog,
  kwargs: core_options)

errors = static_library('errors', 'base/error.c',
  c_args: '-DBMX_VERSION="@0@"'.format(meson.project_version()), kwargs: core_options)

spellings_header = custom_target(output: 'spellings.h', command: generate, depend_files: generator_inputs)
entry_sources = [spellings_header]
foreach name : ['bound.h', 'bound_cblas.c', 'bound_fortran.c', 'bound_lapack.c', 'stubs.S', 'stub_table.c',
                'symbols.c']
  entry_sources += custom_target(output: name, command: generate, depend_files: generator_inputs)
endforeach
foreach spelling : spellings
  entry_sources += custom_target(output: 'entries_@0@.c'.format(spelling), command: generate,
    depend_files: generator_inputs)
endforeach
# An entry point that starts a cache line costs the same in every build.
entries = static_library('entries', entry_sources, c_args: '-falign-functions=32', kwargs: core_options)

core_sources = files(
  'base/counters.c', 'base/crowd.c', 'base/fork.c', 'base/loader.c', 'base/pages.c', 'base/ranks.c',
  'base/settings.c', 'base/thread_pool.c',
  'binding/binding.c', 'binding/conventions.c', 'binding/lapack.c', 'binding/rebind.c', 'binding/scope.c',
  'binding/takeover.c', 'binding/thunk_pool.c', 'binding/thunks.S',
  'device/device.c', 'device/gate.c', 'device/queue.c', 'device/plugins.c', 'device/pool.c',
  'dispatch/dispatch.c', 'dispatch/recover.c',
  'execute/batch.c', 'execute/emulate.c', 'execute/execute.c', 'execute/half.c', 'execute/level1.c',
  'execute/lower.c', 'execute/method.c', 'execute/norm.c', 'execute/reflect.c', 'execute/resident.c',
  'execute/strided.c',
  'guest/background.c', 'guest/caller.c', 'guest/ctypes.c', 'guest/descriptors.c', 'guest/driver.c',
  'guest/handlers.c', 'guest/mappings.c', 'guest/threads.c',
  'keep/keep.c', 'keep/watch.c',
  'lapack/algorithms.c', 'lapack/backup.c', 'lapack/cholesky.c', 'lapack/condensed.c', 'lapack/condition.c',
  'lapack/eigen.c', 'lapack/engine.c', 'lapack/lu.c', 'lapack/nonsymmetric.c', 'lapack/parts.c', 'lapack/qr.c',
  'lapack/reduction.c', 'lapack/scaling.c', 'lapack/screen.c', 'lapack/svd.c', 'lapack/triangular.c', 'lapack/vendor.c',
  'lapack/vendor_factors.c', 'lapack/vendor_spectrum.c',
  'mat/eviction.c', 'mat/mat.c', 'mat/overlap.c', 'mat/residency.c', 'mat/scalar.c', 'mat/storage.c', 'mat/view.c',
  'native/claims.c', 'native/context.c', 'native/factor.c', 'native/interop.c', 'native/lapack.c',
  'native/level1.c', 'native/level2.c',
  'native/level3.c', 'native/matrix.c', 'native/reflector.c', 'native/request.c', 'native/rotations.c',
  'native/submit.c',
  'observe/asan.c', 'observe/bound.c', 'observe/files.c', 'observe/names.c', 'observe/observe.c',
  'observe/trace_file.c', 'observe/verify.c',
  'private.c', 'python.c',
  'route/history.c', 'route/model.c', 'route/offers.c', 'route/rehearse.c', 'route/router.c',
  'route/selection.c', 'route/starter.c',
  'solver/methods.c', 'solver/operator.c', 'solver/solve.c', 'solver/workspace.c',
  'sparse/calls.c', 'sparse/csr.c', 'sparse/files.c', 'sparse/job.c', 'sparse/product.c', 'sparse/spgemm.c',
  'sparse/repeat.c', 'sparse/steps.c', 'sparse/transpose.c', 'sparse/triplets.c',
  'standard/call.c', 'standard/flags.c', 'standard/fortran.c', 'standard/handlers.c', 'standard/lapack.c',
  'standard/controls.c', 'standard/rotations.c', 'standard/shortcuts.c', 'standard/xerbla.c',
  'stream/offload.c', 'stream/pieces.c', 'stream/pipeline.c', 'stream/shared.c', 'stream/whole.c',
  'transfer/ring.c', 'transfer/staging.c', 'transfer/copy_job.c', 'transfer/stream_copy.c',
)

subdir('market')
