release_tests = executable('release-tests',
  '../e2e/engines.cpp',
  '../e2e/manual.cpp',
  '../process/scene.cpp',
  'alike.cpp',
  'building.cpp',
  'completion.cpp',
  'differences.cpp',
  'dist.cpp',
  'files.cpp',
  'hardening.cpp',
  'install.cpp',
  'installed.cpp',
  'job_control.cpp',
  'shell.cpp',
  'workflow.cpp',
  include_directories: test_roots, link_whole: support, override_options: plain)

test('release', release_tests, args: '--tap', suite: 'release', kwargs: alone)
