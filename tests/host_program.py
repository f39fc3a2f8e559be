"""A program with settings and Numba code of its own, which uses Sprue and prints what it sees as JSON."""

import gc
import json
import locale
import logging
import os
import random
import signal
import sys
import threading
import warnings
from pathlib import Path

import numba
import numpy as np
from numba.core import event
from numba.experimental import jitclass
from PIL import Image, ImageFile, PngImagePlugin


def constants(module):
    """Return a module's settings. Its registries, which grow as any program imports plugins, are left out."""
    plain = bool | int | float | str | None
    return {
        name: value for name, value in vars(module).items() if name.isupper() and isinstance(value, plain)
    }


def logger_state(name):
    logger = logging.getLogger(name)
    return logger.level, logger.handlers, logger.filters, logger.propagate, logger.disabled


def settings():
    found = {
        "numba": constants(numba.config),
        "numba listeners": {kind: each for kind, each in event._registered.items() if each},
        "gc": (gc.isenabled(), gc.get_threshold(), gc.get_freeze_count(), gc.get_debug(), gc.callbacks),
        "loggers": [logger_state(name) for name in ("", "sprue", "numba", "PIL", "py.warnings")],
        "logging": (logging.root.manager.disable, logging.getLoggerClass(), logging.lastResort),
        "warnings": (warnings.filters, warnings.showwarning),
        "numpy": (np.geterr(), np.get_printoptions()),
        "random": (hash(random.getstate()), np.random.get_state()[1].tobytes()),
        "pillow": [constants(module) for module in (Image, ImageFile, PngImagePlugin)],
        "environment": dict(os.environ),
        "signals": [signal.getsignal(number) for number in sorted(signal.valid_signals())],
        "interpreter": (sys.getrecursionlimit(), sys.getswitchinterval(), sys.path, threading.stack_size()),
        "hooks": (sys.excepthook, threading.excepthook, sys.gettrace(), sys.stdout, sys.stdout.errors),
        "process": (Path.cwd(), locale.setlocale(locale.LC_ALL)),
    }
    return {name: repr(value) for name, value in found.items()}


def use_sprue(root, out):
    import sprue
    from sprue.kernels.jit import kernel

    assert sprue.check(root).ok
    library = sprue.open(sprue.bake(root, out / "baked", workers=1).folder)
    hero, crowd = library.instance("hero.fo3d"), library.crowd("hero.fo3d", 3)
    crowd.play("Unarmed", "Walk")
    crowd.update(0.1)
    sprue.render([hero, library.spawn("freighter")], 32).save(out / "hero.png")
    sprue.sprites(hero, out / "sheets", clips=["Walk"], directions=1, fps=1, scale=8, workers=1)
    for name in ("hero.glb", "hero.fbx"):
        sprue.export(hero, out / name)
        sprue.read_asset(out / name)
    os.environ["SPRUE_CACHE_DIR"], usual = str(out / "empty"), os.environ["SPRUE_CACHE_DIR"]
    assert kernel(cube)(2) == 8  # one kernel is compiled, however warm the cache is
    os.environ["SPRUE_CACHE_DIR"] = usual


def cube(x):
    return x * x * x


def use_numba():
    @jitclass([("total", numba.float64)])
    class Sum:
        def __init__(self):
            self.total = 1.0

        def add(self, amount):
            self.total = self.total + amount
            return self.total

    @numba.jit(forceobj=True)
    def lifted(count):
        object()
        total = 0
        for number in range(count):
            total += number
        return total

    return {
        "jitclass": Sum().add(2.0),
        "vectorize": numba.vectorize(["int64(int64)"])(lambda x: x * 2)(np.array([1, 2])).tolist(),
        "cfunc": numba.cfunc("float64(float64)")(lambda x: x / 2).ctypes(5.0),
        "lifted": lifted(5),
        "cached": numba.njit(cache=True)(cube)(2),
    }


if __name__ == "__main__":
    numba.njit(cube)(1)  # whatever Numba does at its first compilation is not Sprue's doing
    before = settings()
    use_sprue(*map(Path, sys.argv[1:]))
    after, results = settings(), use_numba()
    cached = sorted({path.name.partition(".")[0] for path in Path(numba.config.CACHE_DIR).rglob("*.nb?")})
    print(json.dumps({"before": before, "after": after, "results": results, "cached": cached}))
