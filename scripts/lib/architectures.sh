# shellcheck shell=bash disable=SC2034 # for the scripts that read this file
# The architectures that podinit is built for, by the suffixes of their files.

readonly architectures=(x86_64 aarch64 armv7 riscv64 ppc64le s390x)
# Those of the machines that people run kubectl on. Each gets a plugin, which carries the binaries for all of the above.
readonly plugin_architectures=(x86_64 aarch64)
# The names in OCI images and krew, and in Debian.
declare -rA platforms=([x86_64]=amd64 [aarch64]=arm64 [armv7]=arm [riscv64]=riscv64 [ppc64le]=ppc64le [s390x]=s390x)
declare -rA debian_names=([x86_64]=amd64 [aarch64]=arm64 [armv7]=armhf [riscv64]=riscv64 [ppc64le]=ppc64el [s390x]=s390x)

native=$(uname -m)
readonly native=${native/#armv[78]l/armv7}

is_architecture() { [[ " ${architectures[*]} " == *" $1 "* ]]; }
is_native() { [[ $1 == "$native" ]]; }
emulator_of() { echo "qemu-${1%v7}-static"; }

triple_of() {
  case $1 in
    armv7) echo arm-linux-gnueabihf ;;
    ppc64le) echo powerpc64le-linux-gnu ;;
    *) echo "$1-linux-gnu" ;;
  esac
}

# abi_flags ARCH: prints what all code that links musl must be compiled with. On POWER its long double has 64 bits.
# On Arm, libgcc's choice of atomic instructions at the start needs glibc.
abi_flags() {
  case $1 in
    ppc64le) echo -mlong-double-64 ;;
    aarch64) echo -mno-outline-atomics ;;
  esac
}

# For all code in the static programs, and for their links. On some architectures, GCC 12 picks the right start files for
# -static-pie, but does not tell the linker.
readonly hardened_code=(-fPIE -fstack-protector-strong)
readonly hardened_link=(-static-pie "-Wl,-static,-pie,--no-dynamic-linker" "-Wl,-z,text,-z,relro,-z,now,-z,noexecstack")

# host_machine ARCH: prints that section of a meson cross file.
host_machine() {
  local family=${1%v7} endian=little
  [[ $1 != s390x ]] || endian=big
  printf "[host_machine]\nsystem = 'linux'\ncpu_family = '%s'\ncpu = '%s'\nendian = '%s'\n" "${family%le}" "$1" "$endian"
}

# compiler_for ARCH: prints the package of its C++ compiler.
compiler_for() { if is_native "$1"; then echo g++; else echo "g++-$(triple_of "$1" | tr _ -)"; fi; }

# built NAME ARCH: prints where scripts/build leaves that program, from the top of the checkout.
built() { if is_native "$2"; then echo "build/$1"; else echo "build/$1-$2"; fi; }
