# shellcheck shell=bash disable=SC2034 # for the scripts that read this file
# The architectures that podinit is built for, by the kernel's names.

readonly architectures=(x86_64 aarch64)
# Those of the machines that people run kubectl on. Each gets a plugin, which carries the binaries for all of the above.
readonly plugin_architectures=(x86_64 aarch64)
# The name that Debian, OCI and krew share.
declare -rA platforms=([x86_64]=amd64 [aarch64]=arm64)

is_architecture() { [[ " ${architectures[*]} " == *" $1 "* ]]; }
is_native() { [[ $1 == "$(uname -m)" ]]; }
triple_of() { echo "$1-linux-gnu"; }

# compiler_for ARCH: prints the package of its C++ compiler.
compiler_for() { if is_native "$1"; then echo g++; else echo "g++-$(triple_of "$1" | tr _ -)"; fi; }

# built NAME ARCH: prints where scripts/build leaves that program, from the top of the checkout.
built() { if is_native "$2"; then echo "build/$1"; else echo "build/$1-$2"; fi; }
