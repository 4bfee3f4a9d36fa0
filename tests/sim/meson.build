sim = executable('sim', 'conduct.cpp', 'invariants.cpp', 'judge.cpp', 'kernel.cpp', 'sim.cpp', link_with: pure,
                 include_directories: test_roots, override_options: ['optimization=1'])

test('simulation', sim, suite: 'sim', env: sanitized, timeout: 1200)
test('planted faults', find_program('plant-faults'), suite: 'faults', kwargs: script)
