sim = executable('sim', 'judge.cpp', 'kernel.cpp', 'sim.cpp', link_with: pure, include_directories: test_roots,
                 override_options: ['optimization=1'])

test('simulation', sim, timeout: 600)
