"""The tools by menu. A new one is a file beside this and a line here."""

from __future__ import annotations

from dataclasses import dataclass
from pkgutil import resolve_name
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from regress_gui.ui.session import Session
    from regress_gui.ui.tools.frame.tool import Tool


@dataclass(frozen=True)
class Entry:
    title: str
    menu: str
    place: str
    """As module:class, which is imported on first use."""
    description: str
    tall: bool = False
    """Whether it needs more room than the plot."""

    def make(self, session: Session) -> Tool:
        tool: Tool = resolve_name(f"{__package__}.{self.place}")(session)
        return tool


TOOLS = (
    Entry(
        "Uncertainty",
        "Fit",
        "questions:Uncertainty",
        "Level, kind of errors, derived quantities, held values, covariance",
    ),
    Entry("Parameters", "Fit", "parameters:Parameters", "Derived quantities and profiles"),
    Entry("Predict", "Fit", "questions:Predict", "y, slope and area at values that you type"),
    Entry("Read Back", "Fit", "questions:ReadBack", "x from y, standards and detection limits"),
    Entry("Peaks", "Fit", "questions:Peaks", "The centre, height, width and area of each peak"),
    Entry(
        "Diagnostics",
        "Fit",
        "diagnostics:Diagnostics",
        "What is wrong with the fit, and what mends it",
    ),
    Entry(
        "Compare", "Fit", "comparing:Compare", "Several fits side by side, and a suggested model"
    ),
    Entry(
        "Differences",
        "Fit",
        "differences:Differences",
        "Whether several curves differ, by how much, and where they cross",
        tall=True,
    ),
    Entry(
        "Overfitting",
        "Fit",
        "complexity:Overfitting",
        "Test error against the degree or the penalty; the bootstrap",
    ),
    Entry(
        "Classes",
        "Fit",
        "questions:Classes",
        "Odds ratios and the confusion matrix of a logistic fit",
    ),
    Entry(
        "Algebra",
        "View",
        "algebra:Algebra",
        "The design matrix, its singular values, and a curve of your own",
    ),
    Entry(
        "Gradient Descent",
        "View",
        "gradient_descent:GradientDescent",
        "Watch the fit being found step by step",
    ),
    Entry("Make Data", "Data", "generator:MakeData", "Noisy points from a formula that you choose"),
)
