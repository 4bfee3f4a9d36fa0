# Static, so that the benchmark has little memory to copy at each start.
executable('bench', 'bench.cpp', 'rig.cpp', link_args: '-static', override_options: plain, build_by_default: false)
executable('subject', 'subject.cpp', link_args: '-static', override_options: plain, build_by_default: false)
