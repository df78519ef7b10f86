from tests.studies.conftest import at_once

__all__ = ["at_once"]
