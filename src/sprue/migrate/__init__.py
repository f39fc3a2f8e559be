"""`sprue migrate`: an old game's tree, written again as one that today's FOnline bakes."""

from sprue.migrate.migration import Migrated, migrate
from sprue.migrate.report import REPORT_FILE

__all__ = ["REPORT_FILE", "Migrated", "migrate"]
