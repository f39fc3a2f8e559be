"""`sprue.bake`: a source tree to a baked one."""

from sprue.baking.incremental import BakeReport, bake_tree
from sprue.core import arguments
from sprue.core.config import checked_overrides, is_baked
from sprue.core.errors import UsageError
from sprue.core.files import AnyPath
from sprue.core.tree import FolderTree


def bake(
    root: AnyPath,
    out: AnyPath,
    dialect: str | None = None,
    enums: AnyPath | None = None,
    *,
    workers: int | None = None,
    progress: arguments.Progress | None = None,
) -> BakeReport:
    """Check a source tree, and convert it to packs that open without it. Only what has changed is made again.

    Args:
        root: The folder of the tree.
        out: The folder for the baked tree. It is made if need be, and is left as it was if the bake fails.
        dialect: "standard", "fonline" or "legacy", in place of the one in `sprue.toml`.
        enums: A file of enums, in place of those in `sprue.toml`.
        workers: The most processes to use. The default is one for each core.
        progress: Called with the number of tasks done, and their total.

    Raises:
        UsageError: An argument is wrong.
        ContentError: The tree has errors. Its `diagnostics` list them.
        SprueError: A file cannot be read or written.
    """
    root, out = arguments.folder(root, "root", existing=True), arguments.folder(out, "out", existing=False)
    dialect, enums = checked_overrides(dialect, enums)
    workers, progress = arguments.worker_count(workers), arguments.progress_callback(progress)
    if is_baked(FolderTree(root)):
        raise UsageError(f"`root` must be a source tree, but {root} is a baked tree", "bake its source")
    return bake_tree(root, out, dialect, enums, workers, progress)
