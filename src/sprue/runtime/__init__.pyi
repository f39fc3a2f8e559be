from .attachment import Attachment as Attachment
from .batch import Batch as Batch
from .context import Context as Context
from .crowd import Crowd as Crowd
from .frame import Draw as Draw
from .frame import Frame as Frame
from .frustum import Frustum as Frustum
from .instance import Instance as Instance
