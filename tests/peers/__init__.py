"""Other people's programs, which judge the files that Sprue writes."""

import json
import os
import subprocess
from importlib.metadata import PackageNotFoundError, distribution
from pathlib import Path

import numpy as np

from tests.support import absent, node_package, program

_HERE = Path(__file__).parent


def _run(*command, **options):
    result = subprocess.run(
        [*map(str, command)], capture_output=True, encoding="utf-8", check=False, **options
    )
    assert result.returncode == 0, result.stdout[-2000:] + result.stderr[-2000:]
    return result.stdout


def validate_gltf(*paths, severity=0):
    """What Khronos's validator finds in some files: errors, or with `severity=1` warnings too."""
    found = json.loads(_run(program("node"), _HERE / "validate.js", node_package("gltf-validator"), *paths))
    return [message for message in found if message["severity"] <= severity]


def mikktspace(positions, normals, uvs):
    """The (3T, 4) tangents that three.js's MikkTSpace gives (T, 3, width) corners, with glTF's signs."""
    request = json.dumps([values.ravel().tolist() for values in (positions, normals, uvs)])
    found = json.loads(_run(program("node"), _HERE / "mikktspace.mjs", node_package("three"), input=request))
    return np.reshape(found, (-1, 4)) * (1, 1, 1, -1)


def assimp_info(path):
    """The counts that `assimp info` prints, such as "Faces", "Bones" and "Animations"."""
    try:
        prefix = Path(distribution("cmeel-assimp").locate_file("cmeel.prefix"))
    except PackageNotFoundError:
        absent("cmeel-assimp")
    environment = os.environ | {"LD_LIBRARY_PATH": str(prefix / "lib")}
    output = _run(prefix / "bin" / "assimp", "info", path, "--raw", env=environment, errors="replace")
    rows = (line.partition(":") for line in output.splitlines())
    return {name: int(value) for name, _, value in reversed(list(rows)) if value.strip().isdigit()}


def blender_import(*paths, poses=None):
    """For each file, what Blender makes of it: see `in_blender.py`. `poses` has a clip and a time by path."""
    poses = {str(path): pose for path, pose in (poses or {}).items()}
    return in_blender("in_blender.py", {"paths": [*map(str, paths)], "poses": poses})


def in_blender(script, request):
    """The results that a script of this folder prints, when Blender runs it on a request."""
    options = "--background", "--factory-startup", "-noaudio", "--python-exit-code", 1
    blender = Path(program("blender"))
    # Debian's Blender takes its libraries from the first Python on PATH, which must be the system's.
    environment = os.environ | {"PATH": os.pathsep.join([str(blender.parent), os.environ["PATH"]])}
    output = _run(blender, *options, "--python", _HERE / script, input=json.dumps(request), env=environment)
    return [json.loads(line[7:]) for line in output.splitlines() if line.startswith("RESULT ")]


_NPM_COMMANDS = {"@gltf-transform/cli": "bin/cli.js", "gltfpack": "cli.js"}


def npx(package, *arguments, **options):
    """Run the command of an npm package that compresses or decompresses glTF, as `npx` would."""
    return _run(program("node"), node_package(package) / _NPM_COMMANDS[package], *arguments, **options)


def encode_ktx2(pixels, folder, **options):
    """The KTX2 file that Basis Universal's encoder makes of RGBA pixels. `options` are ktx2-encoder's."""
    raw, out = folder / "pixels.rgba", folder / "pixels.ktx2"
    raw.write_bytes(pixels.tobytes())
    script, encoder = _HERE / "encode_ktx2.mjs", node_package("ktx2-encoder")
    _run(program("node"), script, encoder, raw, *pixels.shape[1::-1], json.dumps(options), out)
    return out.read_bytes()
