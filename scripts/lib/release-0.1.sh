# shellcheck shell=bash
# Building release 0.1 from git, once for all the scripts that need it. Source setup.sh first.

old_commit=e3fffcb1bd3976216ea6e76649e6848cacab726f
old_work=$PWD/build-0.1

# install_old [ON|OFF]: into build-0.1/installed, with or without its Python module. It is unoptimised, which is
# far quicker.
install_old() {
  install_packages build release
  if [[ ! -d $old_work/source ]]; then
    git cat-file -e "$old_commit^{commit}" 2>/dev/null ||
      die "this needs release 0.1, commit ${old_commit:0:7}, from git. In a shallow clone, run: git fetch --unshallow"
    mkdir -p "$old_work/unpacking"
    git archive $old_commit | tar -x -C "$old_work/unpacking"
    mv "$old_work/unpacking" "$old_work/source"
  fi
  cmake -S "$old_work/source" -B "$old_work" -G Ninja --log-level=WARNING --no-warn-unused-cli -DCMAKE_BUILD_TYPE=None \
    -DBATON_BUILD_{TESTS,BENCH,SIM}=OFF -DBATON_BUILD_PYTHON="${1-OFF}" -DPython_EXECUTABLE=/usr/bin/python3 \
    -DCMAKE_INSTALL_PREFIX="$old_work/installed" -DCMAKE_INSTALL_LIBDIR=lib >/dev/null
  cmake --build "$old_work" >&2
  cmake --install "$old_work" >/dev/null
}
