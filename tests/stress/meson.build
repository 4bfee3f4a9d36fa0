executable('stress-tests', 'fault_sweep.cpp', 'stress.cpp',
           include_directories: test_roots, link_whole: support, override_options: plain)
