"""Names that exported code cannot give to its function or to an argument."""

from __future__ import annotations

import keyword
import re

from regress_gui.formula.functions import FUNCTIONS

_C_KEYWORDS = """alignas alignof asm auto bool case char const constexpr default do double enum
extern false float goto inline int long nullptr register restrict short signed sizeof static
static_assert struct switch thread_local true typedef typeof typeof_unqual union unsigned void
volatile"""
_USED_BY_THE_CODE = "copysign fabs fmax fmin log np pow special str strcmp tgamma"
_ALSO_AVOIDED = "fmod j0 j1 jn lgamma linux main nan trunc unix y0 y1 yn"
_IN_SCOPE = {*keyword.kwlist, *_C_KEYWORDS.split()} | {
    name + ending
    for name in (*FUNCTIONS, *_USED_BY_THE_CODE.split(), *_ALSO_AVOIDED.split())
    for ending in ("", "f", "l")
}
_MACROS = re.compile(
    r"M_(E|LOG2E|LOG10E|LN2|LN10|PI|PI_[24]|[12]_PI|2_SQRTPI|SQRT2|SQRT1_2)([fl]|f\d+x?)?"
    r"|(FP|MATH)_[A-Z0-9_]+|HUGE(_VAL\w*)?|S?NAN([FL]|F\d+X?)?|INFINITY|MAXFLOAT|NULL"
    r"|math_errhandling"
)

# <math.h> as of C23, with what POSIX and the GNU library add.
_MATH = """acos acosh acospi asin asinh asinpi atan atan2 atan2pi atanh atanpi canonicalize cbrt
ceil compoundn copysign cos cosh cospi dadd ddiv dfma dmul drem dsqrt dsub erf erfc exp exp10
exp10m1 exp2 exp2m1 expm1 fabs fadd fdim fdiv ffma finite floor fma fmax fmaximum fmaximum_mag
fmaximum_mag_num fmaximum_num fmaxmag fmin fminimum fminimum_mag fminimum_mag_num fminimum_num
fminmag fmod fmul fpclassify frexp fromfp fromfpx fsqrt fsub gamma getpayload hypot ilogb
iscanonical iseqsig isfinite isgreater isgreaterequal isinf isless islessequal islessgreater isnan
isnormal issignaling issubnormal isunordered iszero j0 j1 jn ldexp lgamma llogb llrint llround log
log10 log10p1 log1p log2 log2p1 logb logp1 lrint lround modf nan nearbyint nextafter nextdown
nexttoward nextup pow pow10 pown powr remainder remquo rint rootn round roundeven rsqrt scalb
scalbln scalbn setpayload setpayloadsig signbit signgam significand sin sincos sinh sinpi sqrt tan
tanh tanpi tgamma totalorder totalordermag trunc ufromfp ufromfpx y0 y1 yn"""
_STRING = r"""basename bcmp bcopy bzero explicit_bzero ffsl{0,2} r?index sig(abbrev|descr)_np
(raw)?mem(c?cpy|pcpy|r?chr|cmp|frob|mem|move|set|set_explicit) stpn?cpy
str(n?casecmp|casestr|[nl]?cat|r?chr|chrnul|n?cmp|coll|[nl]?cpy|c?spn|n?dupa?)(_l)?
str(error\w*|fry|n?len|pbrk|sep|signal|str|tok|verscmp|xfrm)(_[lr])? (double|float|locale|size)_t"""
# A compiler knows these without their headers, or the linker would put ours in their place.
_LIBRARY = r"""abort l{0,2}abs l{0,2}div alloca ato(f|i|l|ll) [cm]alloc realloc free exit s?rand
random qsort bsearch system time clock signal raise errno assert remove rename open close read write
fork (f|s|sn|v|vf|vs|vsn)?(printf|scanf) f?(put|get)[cs] (put|get)char f(open|close|read|write)
isw?(alnum|alpha|ascii|blank|cntrl|digit|graph|lower|print|punct|space|upper|xdigit)
tow?(ascii|lower|upper) strftime
c(abs|arg|imag|real|onj|proj|exp|log|log10|pow|sqrt|a?(sin|cos|tan)h?)[fl]?"""
_C_LIBRARY = (
    rf"({'|'.join(_MATH.split())})([fl]|[fd](16|32|64|128)x?)?(_r)?"
    r"|f(32|64)x?(add|sub|mul|div|fma|sqrt)f\d+x?|" + "|".join(f"{_STRING} {_LIBRARY}".split())
)


def is_taken(name: str) -> bool:
    """Whether an argument of this name would not compile, or hide something that the code uses.
    Arguments have the same names in every language."""
    return name in _IN_SCOPE or bool(_MACROS.fullmatch(name))


def is_in_c_library(name: str) -> bool:
    """Whether a call of a function of this name could reach the library's own in its place."""
    return bool(re.fullmatch(_C_LIBRARY, name))
