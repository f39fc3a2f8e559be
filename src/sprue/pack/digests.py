from sprue.core.digests import code_digest as code_digest
from sprue.core.digests import digest as digest
