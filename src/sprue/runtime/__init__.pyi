from .attachment import Attachment as Attachment
from .batch import Batch as Batch
from .context import Context as Context
from .crowd import Crowd as Crowd
from .instance import Instance as Instance
