servers_tests = executable('servers-tests',
  'certificates.cpp',
  'https.cpp',
  'mysql.cpp',
  'names.cpp',
  'nginx.cpp',
  'postgres.cpp',
  'redis.cpp',
  '../process/scene.cpp',
  include_directories: test_roots, link_whole: support, override_options: plain)

test('servers', check, args: ['with-mysql', servers_tests, '--tap'], suite: 'servers', kwargs: alone)
