why_tests = executable('why-tests',
  '../process/scene.cpp',
  'asking.cpp',
  'in_logs.cpp',
  'local_waits.cpp',
  'network.cpp',
  include_directories: test_roots, link_whole: support, override_options: plain)

shards = 4
foreach shard : range(1, shards + 1)
  part = '@0@/@1@'.format(shard, shards)
  test('why ' + part, why_tests, args: ['--tap', '--shard=' + part], suite: 'why', kwargs: alone + {'is_parallel': true})
endforeach
