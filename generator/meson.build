generate = [import('python').find_installation(), '-B', files('generate.py'), '@OUTPUT@']
generator_inputs = files(
  'emit_callers.py', 'emit_entries.py', 'emit_shortcut.py', 'emit_table.py', 'model.py',
  'signatures.py', 'table.py', '../core/standard/scalar_entries.h', '../include/cblas.h.in',
)
