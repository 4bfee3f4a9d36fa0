stress_tests = executable('stress-tests', '../process/scene.cpp', 'fault_sweep.cpp', 'races.cpp', 'stress.cpp',
  include_directories: test_roots, link_whole: support, override_options: plain)

test('stress', stress_tests, args: '--tap', suite: 'stress', kwargs: alone + {'depends': [test_programs, faulty]})
