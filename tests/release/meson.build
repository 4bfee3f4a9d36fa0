# They need root, Debian and the static release binary, so scripts/test runs them, and `meson test` does not.
executable('release-tests',
  '../e2e/engines.cpp',
  '../process/scene.cpp',
  'alike.cpp',
  'completion.cpp',
  'differences.cpp',
  'dist.cpp',
  'files.cpp',
  'install.cpp',
  'installed.cpp',
  'job_control.cpp',
  'workflow.cpp',
  include_directories: test_roots, link_whole: support, override_options: plain)
