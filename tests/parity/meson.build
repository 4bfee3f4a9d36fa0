# They need root, podman and the static release binary, so scripts/test runs them, and `meson test` does not.
executable('parity-tests', 'podman.cpp', 'profiles.cpp', 'users.cpp',
  include_directories: test_roots, link_whole: support, override_options: plain)
