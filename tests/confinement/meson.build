confinement_tests = executable('confinement-tests', 'podman.cpp', 'profiles.cpp', 'users.cpp',
  include_directories: test_roots, link_whole: support, override_options: plain)

test('confinement', confinement_tests, args: '--tap', suite: 'confinement', kwargs: alone)
