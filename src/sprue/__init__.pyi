from .api.bake import bake as bake
from .api.check import check as check
from .api.export import ExportReport as ExportReport
from .api.export import export as export
from .api.init import InitReport as InitReport
from .api.init import init as init
from .api.render import render as render
from .api.sprites import SpriteReport as SpriteReport
from .api.sprites import sprites as sprites
from .assets import Asset as Asset
from .baking.incremental import BakeReport as BakeReport
from .baking.tree_check import CheckReport as CheckReport
from .core.errors import SprueError as SprueError
from .entities import Entity as Entity
from .entities import Fleet as Fleet
from .formats import read_asset as read_asset
from .library import Library as Library
from .library import open as open
from .rendering.picture import Picture as Picture
from .runtime import Batch as Batch
from .runtime import Crowd as Crowd
from .runtime import Draw as Draw
from .runtime import Frame as Frame
from .runtime import Frustum as Frustum
from .runtime import Instance as Instance

__version__: str
