inject_tests = executable('inject-tests', 'helm.cpp', 'images.cpp', 'inject.cpp', 'injecting.cpp', 'leaving_alone.cpp',
  include_directories: test_roots, link_whole: support, override_options: plain)

test('inject', check, args: ['with-kubernetes-tools', inject_tests, '--tap'], suite: 'inject', kwargs: alone)
