sim = executable('sim', 'conduct.cpp', 'judge.cpp', 'judge_limits.cpp', 'judge_rules.cpp', 'judge_sides.cpp',
                 'judge_words.cpp', 'kernel.cpp', 'sim.cpp', link_with: pure, include_directories: test_roots,
                 override_options: ['optimization=1'])

test('simulation', sim, suite: 'sim', env: sanitized, timeout: 1200)
test('planted faults', find_program('plant-faults'), suite: 'faults', kwargs: script)
