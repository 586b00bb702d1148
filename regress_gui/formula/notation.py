"""Powers of ten, in numbers that Python has formatted."""

from __future__ import annotations

from regress_gui.table.units import RAISED

LOWERED = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")


def mantissa_and_exponent(text: str) -> tuple[str, int]:
    mantissa, _, exponent = text.partition("e")
    return mantissa, int(exponent or 0)


def compact(text: str, form: str = "{}e{}") -> str:
    """1.5e-07 as 1.5e-7, or in another `form`. A number with no exponent stays as it is."""
    return form.format(*mantissa_and_exponent(text)) if "e" in text else text


def typeset_number(text: str) -> str:
    """-1.5e-07 as −1.5×10⁻⁷."""
    if "e" in text:
        mantissa, exponent = mantissa_and_exponent(text)
        text = mantissa + times_ten(exponent)
    return text.replace("-", "−").replace("inf", "∞")


def times_ten(exponent: int) -> str:
    return "×10" + str(exponent).translate(RAISED) if exponent else ""
