workloads_tests = executable('workloads-tests', 'catalogue.cpp', 'comparison.cpp', 'table.cpp', 'trial.cpp',
  include_directories: test_roots, link_whole: support, override_options: plain)

# Verbose, for the table that it prints.
test('workloads', workloads_tests, args: '--tap', suite: 'workloads', verbose: true, kwargs: alone)
