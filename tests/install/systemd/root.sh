# shellcheck shell=bash
# The clean Debian system. Whatever mounts something does so in a namespace, so that no mount can be left behind.

# in_root ROOT COMMAND...
in_root() { DEBIAN_FRONTEND=noninteractive LC_ALL=C unshare --mount chroot "$@"; }

debian_mirror() {
  # shellcheck disable=SC2016 # apt fills in the field.
  apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' 'Codename: bookworm' | sed -n 1p
}

# make_root ROOT: with the user alice, who may use sudo.
make_root() {
  local mirror proxy=${http_proxy-}
  mirror=$(debian_mirror)
  [[ $mirror ]] || die "apt knows no mirror of Debian 12. Add one to its sources, and run: apt-get update"
  eval "$(apt-config shell proxy Acquire::http::Proxy)"
  echo "Making a minimal Debian 12 in $1" >&2
  http_proxy=$proxy unshare --mount debootstrap --variant=minbase \
    --include=systemd,systemd-sysv,dbus,sudo,iproute2,curl,jq bookworm new "$mirror" >debootstrap.log 2>&1 ||
    fail "debootstrap failed"
  apt-config dump | sed -En '/^Acquire::(https?::|Check-)/p' >new/etc/apt/apt.conf.d/90host
  echo baton-test >new/etc/hostname
  echo '127.0.0.1 localhost baton-test' >new/etc/hosts
  in_root new useradd --create-home --groups systemd-journal alice
  echo 'alice ALL=(ALL) NOPASSWD: ALL' >new/etc/sudoers.d/alice
  rm debootstrap.log
  mv new "$1"
}

# download_dependencies ROOT DEB...: only into apt's cache, so that the packages must ask for all that they need.
download_dependencies() {
  local package
  cp /etc/resolv.conf "$1/etc"
  in_root "$1" apt-get update >download.log 2>&1 || fail "apt could not update its lists"
  for package in "${@:2}"; do
    in_root "$1" apt-get satisfy --yes --download-only "$(dpkg-deb --field "$package" Depends)" >download.log 2>&1 ||
      fail "apt could not fetch what $package depends on"
  done
  rm download.log
}
