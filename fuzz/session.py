"""Runs one target under atheris, which takes over the process: `python -m fuzz.session NAME DIR SECONDS`."""

import logging
import pkgutil
import random
import sys
from pathlib import Path

import atheris

import sprue.kernels

MOST_BYTES = 64 << 10
MOST_SECONDS_AN_INPUT = 60
MOST_MEGABYTES = 2048


def main(name: str, folder: Path, seconds: int) -> None:
    logging.disable()
    kernels = [module.name for module in pkgutil.iter_modules(sprue.kernels.__path__, "sprue.kernels.")]
    with atheris.instrument_imports(include=["sprue"], exclude=kernels):  # Numba needs plain bytecode
        from fuzz.mutation import mutate
        from fuzz.targets import TARGETS

        target = TARGETS[name]()
        corpus = folder / name
        corpus.mkdir(parents=True, exist_ok=True)
        for number, seed in enumerate(target.seeds):
            target.use(seed)  # so that all is imported and compiled, and no seed has gone stale
            (corpus / f"seed-{number}").write_bytes(seed)

    def mutator(data: bytes, most: int, seed: int) -> bytes:
        chance = random.Random(seed)
        changed = mutate(data, target.words, chance) if chance.random() < 0.7 else None
        return changed if changed and len(changed) <= most else atheris.Mutate(data, most)

    flags = {
        "artifact_prefix": f"{corpus}-",
        "max_len": MOST_BYTES,
        "max_total_time": seconds,
        "print_final_stats": 1,
        "rss_limit_mb": MOST_MEGABYTES,
        "timeout": MOST_SECONDS_AN_INPUT,
        "verbosity": 0,
    }
    arguments = [sys.argv[0], str(corpus), *(f"-{flag}={value}" for flag, value in flags.items())]
    atheris.Setup(arguments, target.run, custom_mutator=mutator)
    atheris.Fuzz()


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]), int(sys.argv[3]))
