import shutil
from pathlib import Path

import pytest


@pytest.fixture
def fixtures():
    """Synthetic campaigns as releases wrote them, with their inputs. None is ever rewritten."""
    return Path(__file__).parent / "fixtures"


@pytest.fixture
def format_1(fixtures, tmp_path):
    return Path(shutil.copy(fixtures / "format-1.sqlite", tmp_path))
