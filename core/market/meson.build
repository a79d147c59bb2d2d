# Only the header is needed to build: zlib itself is loaded when gzip data turns up.
cc.check_header('zlib.h', required: true)

market = static_library('market',
  'check.c', 'decimal.c', 'expand.c', 'gzip.c', 'header.c', 'lines.c', 'read.c',
  'value.c', 'write.c', '../base/memory.c',
  link_with: routines, kwargs: core_options)
