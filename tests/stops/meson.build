stops_tests = executable('stops-tests',
  '../process/scene.cpp',
  'at_once.cpp',
  'endings.cpp',
  'kept_work.cpp',
  'random_trees.cpp',
  'reached_work.cpp',
  'stop_signals.cpp',
  'tree.cpp',
  'trial.cpp',
  'waiting.cpp',
  include_directories: test_roots, link_whole: support, override_options: plain)

shards = 4
foreach shard : range(1, shards + 1)
  part = '@0@/@1@'.format(shard, shards)
  test('stops ' + part, stops_tests, args: ['--tap', '--shard=' + part, '--test-suite-exclude=random trees'],
       suite: 'stops', kwargs: alone + {'is_parallel': true})
endforeach
test('random trees', stops_tests, args: ['--tap', '--test-suite=random trees'], suite: 'stops', kwargs: alone)
