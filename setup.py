"""Builds the Python package's extension module with CMake. CMAKE_ARGS adds to CMake's options."""

import os
import re
import shlex
import subprocess
import sys
from pathlib import Path
from typing import Any

import pybind11
from setuptools import Extension, setup  # type: ignore[import]
from setuptools.command.build_ext import build_ext  # type: ignore[import]

ROOT = Path(__file__).resolve().parent


class BuildWithCMake(build_ext):  # type: ignore[misc]
    def build_extension(self, extension: Any) -> None:
        module = Path(self.get_ext_fullpath(extension.name)).resolve()
        configure = [
            "cmake", "--fresh", "-S", str(ROOT), "-B", self.build_temp,
            "-DBATON_BUILD_PROGRAMS=OFF",
            "-DBATON_BUILD_PYTHON=ON",
            f"-DCMAKE_LIBRARY_OUTPUT_DIRECTORY={module.parent}",
            f"-DPython_EXECUTABLE={sys.executable}",
            f"-Dpybind11_ROOT={pybind11.get_cmake_dir()}",
            *shlex.split(os.environ.get("CMAKE_ARGS", "")),
        ]
        jobs = os.environ.get("CMAKE_BUILD_PARALLEL_LEVEL") or str(len(os.sched_getaffinity(0)))
        try:
            subprocess.run(configure, check=True)
        except (FileNotFoundError, subprocess.CalledProcessError):
            sys.exit("CMake is missing or failed. docs/python.md lists what the build needs.")
        self.spawn(["cmake", "--build", self.build_temp, "--target", "baton_python", "--parallel", jobs])


setup(
    version=re.findall(r"project\(baton VERSION (\S+)", (ROOT / "CMakeLists.txt").read_text())[0],
    ext_modules=[Extension("baton_client._native", sources=[])],
    cmdclass={"build_ext": BuildWithCMake},
    options={"build": {"build_base": "build-python"}},  # CMake has build/.
)
