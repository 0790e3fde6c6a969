import re
from pathlib import Path

import pytest
import torch

DOCS = Path(__file__).resolve().parents[3] / "docs"


@pytest.mark.parametrize(("page", "last_name"), [("pytorch.md", "future"), ("tutorials/model.md", "found")])
def test_the_code_of_a_page_runs(page, last_name):
    blocks = re.findall(r"```python\n(.*?)```", (DOCS / page).read_text("utf-8"), re.DOTALL)
    names = {"__name__": "__main__"}
    torch.compiler.reset()
    exec("\n".join(blocks), names)
    assert last_name in names
