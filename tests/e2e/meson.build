# They need root and the static release binary, so scripts/test runs them, and `meson test` does not.
executable('e2e-tests',
  'attaching.cpp',
  'engine_init.cpp',
  'engines.cpp',
  'examples.cpp',
  'holding.cpp',
  'pod.cpp',
  'saying_why.cpp',
  'stopping.cpp',
  include_directories: test_roots, link_whole: support, override_options: plain)
