# shellcheck shell=bash
# The Python package, for scripts that have sourced setup.sh.

# install_wheel FOLDER: makes a virtual environment there, installs the wheel in it, and puts it on the PATH.
# The wheel is built from a source archive, into BATON_WHEELS if that is set and has none yet.
install_wheel() {
  local wheels=${BATON_WHEELS:-$1}
  # Debian's packages are for this interpreter, whichever is first in PATH.
  /usr/bin/python3 -m venv --system-site-packages --without-pip "$1/venv"
  export PATH=$1/venv/bin:$PATH
  if ! compgen -G "$wheels/*.whl" >/dev/null; then
    CMAKE_GENERATOR=Ninja \
      CMAKE_ARGS=${CMAKE_ARGS--DCMAKE_BUILD_TYPE=Debug -DCMAKE_CXX_FLAGS_DEBUG= -DBATON_WERROR=${BATON_WERROR:-OFF}} \
      python -m build --no-isolation --outdir "$wheels" >"$1/build.log" 2>&1 ||
      { cat "$1/build.log" >&2 && die "the wheel did not build"; }
  fi
  python -m pip install --quiet --no-index "$wheels"/*.whl
}
