# They need root, Debian's programs and the static release binary, so scripts/test runs them, and `meson test` does not.
executable('workloads-tests', 'catalogue.cpp', 'comparison.cpp', 'table.cpp', 'trial.cpp',
  include_directories: test_roots, link_whole: support, override_options: plain)
