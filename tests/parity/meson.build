parity_tests = executable('parity-tests', 'podman.cpp', 'profiles.cpp', 'users.cpp',
  include_directories: test_roots, link_whole: support, override_options: plain)

test('parity', parity_tests, args: '--tap', suite: 'parity', kwargs: alone)
