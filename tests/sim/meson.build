sim = executable('sim', 'judge.cpp', 'judge_limits.cpp', 'judge_rules.cpp', 'judge_sides.cpp', 'kernel.cpp',
                 'conduct.cpp', 'sim.cpp', link_with: pure, include_directories: test_roots,
                 override_options: ['optimization=1'])

test('simulation', sim, timeout: 600)
