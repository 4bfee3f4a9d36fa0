# They need kubectl, Helm and build/kubectl-podinit, so scripts/test runs them, and `meson test` does not.
executable('plugin-tests', 'helm.cpp', 'images.cpp', 'inject.cpp', 'injecting.cpp', 'leaving_alone.cpp',
           include_directories: test_roots, link_whole: support, override_options: plain)
