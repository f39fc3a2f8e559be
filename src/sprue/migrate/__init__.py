"""`sprue migrate`: converts an old game's tree to one that today's FOnline engine bakes."""

from sprue.migrate.migration import Migrated, migrate
from sprue.migrate.report import REPORT_FILE

__all__ = ["REPORT_FILE", "Migrated", "migrate"]
