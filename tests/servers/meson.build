# They need root, Debian's servers and the static release binaries, so scripts/test runs them, and `meson test` does not.
executable('servers-tests', 'https.cpp', 'names.cpp', 'postgres.cpp', 'redis.cpp', '../process/scene.cpp',
  include_directories: test_roots, link_whole: support, override_options: plain)
