import asyncio
import errno
from itertools import count

import pytest
import watchfiles

from sprue.workbench import watcher
from tests.support import write_tree


@pytest.mark.parametrize("has_watches", [True, False])
def test_saves_are_noticed_even_if_the_system_has_no_watches_left(tmp_path, monkeypatch, has_watches):
    def awatch(root, **options):
        if not has_watches and not options["force_polling"]:
            raise OSError(errno.ENOSPC, "OS file watch limit reached")
        return watchfiles.awatch(root, **options)

    async def keep_saving():
        for number in count():
            write_tree(tmp_path, {".hidden": "", f"{number}.fo3d": ""})
            await asyncio.sleep(0.1)

    async def first_burst():
        stop, saving = asyncio.Event(), asyncio.create_task(keep_saving())
        bursts = []
        async for paths in watcher.changes(tmp_path, stop):
            bursts.append(paths)
            stop.set()
        saving.cancel()
        return bursts[0]

    monkeypatch.setattr(watcher, "awatch", awatch)
    paths = asyncio.run(asyncio.wait_for(first_burst(), 120))
    assert paths and all(path.endswith(".fo3d") and "/" not in path for path in paths)
