unit_tests = executable('unit-tests', pure_sources,
  'main.cpp',
  include_directories: test_roots, override_options: ['optimization=0'])

test('unit', unit_tests, timeout: 600)
