# shellcheck shell=bash disable=SC2034,SC2154 # common.sh comes first, and the callers read what is set here
# The tools that the checks need in one certain version.

# from_conda_forge FOLDER PROGRAM PACKAGE...: installs it as $cache/FOLDER/env/bin/PROGRAM.
from_conda_forge() {
  local tools=$cache/$1
  [[ ! -x $tools/env/bin/$2 ]] || return 0
  command -v micromamba >/dev/null || die "$2 comes from conda-forge (${*:3}): install micromamba, and run this again"
  quietly "$tools.log" micromamba create -y -q -r "$tools" -p "$tools/env" -c conda-forge "${@:3}"
}

need_kubernetes_tools() {
  from_conda_forge kubectl kubectl kubernetes-client=1.34.3
  from_conda_forge helm3 helm kubernetes-helm=3.19.0
  from_conda_forge helm4 helm kubernetes-helm=4.2.0
  from_conda_forge kustomize kustomize kustomize=5.8.1
  export TEST_KUSTOMIZE=$cache/kustomize/env/bin/kustomize
  export TEST_KUBECTL=$cache/kubectl/env/bin/kubectl TEST_HELM3=$cache/helm3/env/bin/helm TEST_HELM4=$cache/helm4/env/bin/helm
}

# Debian has only MariaDB.
need_mysql() {
  from_conda_forge mysql mysqld mysql-server=9.6.0
  export TEST_MYSQLD=$cache/mysql/env/bin/mysqld
}

# Each version of LLVM formats and warns in its own way. Debian 12 has this one, and Debian 13 has not.
readonly llvm=14
debian_has_llvm() { grep -qx 'VERSION_ID="12"' /etc/os-release; }

# Sets $clang_format.
need_clang_format() {
  clang_format=clang-format-$llvm
  if debian_has_llvm; then
    need_packages "$clang_format"
  elif ! command -v "$clang_format" >/dev/null; then
    from_conda_forge "clang-format-$llvm" clang-format "clang-format=$llvm"
    clang_format=$cache/clang-format-$llvm/env/bin/clang-format
  fi
}

# Sets $clang_tidy, and $tidy_flags for its compiler.
need_clang_tidy() {
  local machine
  clang_tidy=clang-tidy-$llvm tidy_flags=()
  if debian_has_llvm; then
    need_packages "$clang_tidy"
    return
  fi
  if ! command -v "$clang_tidy" >/dev/null; then
    from_conda_forge "clang-tidy-$llvm" clang-tidy "clang-tools=$llvm" "clang=$llvm"
    clang_tidy=$cache/clang-tidy-$llvm/env/bin/clang-tidy
  fi
  # With the C++ headers that Debian 12 has, which are of its own age.
  need_packages g++ libstdc++-12-dev
  machine=$(g++ -dumpmachine)
  tidy_flags=("--target=$machine" -nostdinc++ -isystem /usr/include/c++/12 -isystem "/usr/include/$machine/c++/12")
}
