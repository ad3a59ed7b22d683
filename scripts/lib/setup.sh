# shellcheck shell=bash
# Installing packages and building, for scripts whose working directory is the top of the checkout.

die() {
  echo "$0: $*" >&2
  exit 1
}

# Prints the comment at the top of the calling script.
show_help() {
  sed -n '2,/^[^#]/s/^# \?//p' "$1"
}

as_root() {
  if ((EUID == 0)); then "$@"; else sudo "$@"; fi
}

is_debian_12() {
  grep -qsx 'VERSION_CODENAME=bookworm' /etc/os-release
}

is_installed() {
  [[ $(dpkg-query --show --showformat='${db:Status-Status}\n' "$1" 2>/dev/null) =~ (^|$'\n')installed ]]
}

# install_packages GROUP...: installs what is missing from these groups of scripts/packages.txt.
install_packages() {
  local group package service missing=() services=()
  while read -r group package service; do
    if [[ " $* " != *" $group "* ]] || is_installed "$package"; then continue; fi
    missing+=("$package")
    if [[ $service ]]; then services+=("$service"); fi
  done <scripts/packages.txt
  if ((${#missing[@]} == 0)); then return; fi

  if ! is_debian_12; then
    echo "This is not Debian 12, so nothing is installed for you. If the next step fails," \
      "install your system's equivalents of: ${missing[*]}" >&2
    return
  fi
  if ((EUID != 0)) && ! command -v sudo >/dev/null; then
    die "packages are missing, and there is no sudo. As root, run: apt-get install ${missing[*]}"
  fi

  echo "Installing ${missing[*]}" >&2
  # One unreachable source fails the update, though the packages may all come from the others.
  as_root apt-get update -qq >&2 || true
  as_root env DEBIAN_FRONTEND=noninteractive \
    apt-get install -qq --no-install-recommends "${missing[@]}" >&2 </dev/null ||
    die "the installation failed. As root, run: apt-get install ${missing[*]}"
  for service in "${services[@]}"; do
    as_root /usr/sbin/service "$service" stop >&2
    as_root /usr/sbin/update-rc.d "$service" disable >&2
  done
}

# install_from_conda PROGRAM VERSION: puts a program that Debian lacks on the PATH, unless it is there.
install_from_conda() {
  local home=$PWD/build-tools/$1-$2
  if command -v "$1" >/dev/null; then return; fi
  if [[ ! -x $home/bin/$1 ]]; then
    if ! command -v micromamba >/dev/null; then
      echo "$0: install $1 $2, or micromamba, which can fetch it from conda-forge" >&2
      return 1
    fi
    micromamba create --quiet --yes --prefix "$home" --channel conda-forge "$1=$2" >&2 </dev/null || return
  fi
  PATH=$PATH:$home/bin
}

# configure PRESET [CMAKE_OPTION...]
configure() {
  cmake --preset "$@" --log-level=WARNING >/dev/null ||
    die "CMake failed. scripts/packages.txt lists what the build needs."
}

# build_programs TARGET...: optimised, into build/bin, with no need for what the tests depend on.
build_programs() {
  configure release -DBATON_BUILD_TESTS=OFF
  cmake --build --preset release --target "$@" >&2
}

# install_library FOLDER: installs all that the .deb has under FOLDER/usr, and points the tools at it.
install_library() {
  build_programs baton_installable
  cmake --install build --prefix "$1/usr" >/dev/null
  export PATH=$1/usr/bin:$PATH PKG_CONFIG_PATH=$1/usr/lib/pkgconfig LD_LIBRARY_PATH=$1/usr/lib
}
