executable('stops-tests',
  '../process/scene.cpp',
  'at_once.cpp',
  'kept_work.cpp',
  'reached_work.cpp',
  'stop_signals.cpp',
  'trial.cpp',
  'waiting.cpp',
  include_directories: test_roots, link_whole: support, override_options: plain)
