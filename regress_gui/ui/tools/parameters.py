"""The quantities that follow from the parameters, and profile intervals."""

from __future__ import annotations

from collections.abc import Mapping

from regress_gui.ui.tools.frame.tool import Compute, Tool, analysis


class Parameters(Tool):
    def is_of_all(self, page: str) -> bool:
        """A shared parameter is profiled with every curve refitted."""
        curves = self.session.state.curves
        return page == "Derived quantities" or bool(curves and curves.plan.pooled)

    def pages(self) -> Mapping[str, Compute]:
        return {"Derived quantities": analysis("derived"), "Profile intervals": analysis("profile")}
