# They need kubectl and build/kubectl-podinit, so scripts/test runs them, and `meson test` does not.
executable('plugin-tests', 'inject.cpp', include_directories: test_roots, link_whole: support, override_options: plain)
