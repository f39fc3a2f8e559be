"""Most players lack AVX-512, so the kernels' tests run once more on code that is compiled for AVX2 alone."""

import os
import subprocess
import sys

import pytest
from llvmlite.binding import get_host_cpu_features

from tests.support import REPOSITORY

HASWELL = {"NUMBA_CPU_NAME": "haswell", "NUMBA_CPU_FEATURES": "+avx2,+fma"}


@pytest.mark.skipif(not get_host_cpu_features().get("avx2"), reason="this processor has no AVX2")
def test_the_kernels_agree_with_their_twins_on_avx2():
    others = f"--ignore={__file__}", "--ignore=tests/kernels/test_jit.py"  # that one tests the cache
    command = [sys.executable, "-m", "pytest", "tests/kernels", *others, "-pno:cacheprovider"]
    result = subprocess.run(command, cwd=REPOSITORY, env=os.environ | HASWELL, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout
