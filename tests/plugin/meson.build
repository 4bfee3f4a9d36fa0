plugin_tests = executable('plugin-tests', 'helm.cpp', 'images.cpp', 'inject.cpp', 'injecting.cpp', 'leaving_alone.cpp',
  include_directories: test_roots, link_whole: support, override_options: plain)

test('plugin', check, args: ['with-kubernetes-tools', plugin_tests, '--tap'], suite: 'plugin', kwargs: alone)
