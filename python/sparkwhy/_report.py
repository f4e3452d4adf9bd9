"""A diagnosis, to read, show and query."""

from __future__ import annotations

import warnings
from functools import cached_property
from typing import TYPE_CHECKING, Any

from sparkwhy import _core

if TYPE_CHECKING:
    import pyarrow

FRAME_HEIGHT = 720


class Report:
    """One attempt of one application. Its fields are those of `sparkwhy diagnose --format json`."""

    def __init__(self, diagnosis: _core.Diagnosis) -> None:
        self._diagnosis = diagnosis

    @cached_property
    def _fields(self) -> dict[str, Any]:
        return self.to_dict()

    @property
    def application(self) -> dict[str, Any]:
        return dict(self._fields["application"])

    @property
    def verdict(self) -> dict[str, Any] | None:
        """The first finding, unless there is none above `info`."""
        return next((f for f in self._fields["findings"][:1] if f["severity"] != "info"), None)

    @property
    def conf(self) -> dict[str, str]:
        """The settings to change."""
        return dict(self._fields["conf"])

    @property
    def findings(self) -> pyarrow.Table:
        """A row for each finding, the most important first."""
        from sparkwhy._tables import findings_table

        return findings_table(self._fields["findings"])

    @property
    def stages(self) -> pyarrow.Table:
        """A row for each stage attempt, with the columns of `sparkwhy stages --format json`."""
        from sparkwhy._tables import stages_table

        table, stages = stages_table(self._diagnosis.stages()), self.application["stages"]
        if len(table) < stages:
            kept = f"the table has the {len(table):,} most telling of {stages:,} stages"
            warnings.warn(f"{kept}; `sparkwhy stages` lists them all", stacklevel=2)
        return table

    def to_dict(self) -> dict[str, Any]:
        # The command imports this package too, and should not wait for what only a script needs.
        import json

        return dict(json.loads(self.to_json()))

    def to_json(self) -> str:
        return self._diagnosis.json()

    def to_text(self, *, all: bool = False) -> str:
        """With `all`, findings that cost little are shown too."""
        return self._diagnosis.text(all)

    def to_markdown(self, *, all: bool = False) -> str:
        return self._diagnosis.markdown(all)

    def to_html(self) -> str:
        """One self-contained page."""
        return self._diagnosis.html()

    def __repr__(self) -> str:
        return self.to_text().rstrip()

    def _repr_html_(self) -> str:
        """The frame keeps the page's styles and script apart from the notebook's."""
        from html import escape

        return (
            f'<iframe title="sparkwhy report" sandbox="allow-scripts" allow="clipboard-write" '
            f'style="width:100%;height:{FRAME_HEIGHT}px;border:0" '
            f'srcdoc="{escape(self.to_html())}"></iframe>'
        )
