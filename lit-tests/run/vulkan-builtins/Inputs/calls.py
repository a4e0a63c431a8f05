"""How to get each result of a math builtin as one scalar expression in x and y."""

import re

BINARY = "atan2 atan2pi copysign fdim fmax fmin fmod hypot maxmag minmag nextafter pow powr remainder"

# T is the real type and N the int type of the same lanes. A name with a dot is the result behind the pointer.
FORMS = {name: f"{name}(X, Y)" for name in [*BINARY.split(), "half_powr", "half_divide"]}
FORMS |= {name: f"{name}(X, I)" for name in ("ldexp", "pown", "rootn")}
for name, operands, second in [
    ("fract", "X", "T"),
    ("modf", "X", "T"),
    ("sincos", "X", "T"),
    ("frexp", "X", "N"),
    ("lgamma_r", "X", "N"),
    ("remquo", "X, Y", "N"),
]:
    FORMS[name] = f"({{ {second} second; {name}({operands}, &second); }})"
    FORMS[f"{name}.second"] = f"({{ {second} second; {name}({operands}, &second); second; }})"

RETURN_INT = ("ilogb", "frexp.second", "lgamma_r.second", "remquo.second")


def expression(name, ty, is_vector=False):
    """In a vector, the operands are in the second lane, and the first has others."""
    if is_vector:
        words = {"X": f"({ty}2)(y, x)", "Y": f"({ty}2)(x, y)", "I": "(int2)(3, convert_int_sat(y))"}
        words |= {"T": f"{ty}2", "N": "int2"}
    else:
        words = {"X": "x", "Y": "y", "I": "convert_int_sat(y)", "T": ty, "N": "int"}
    call = re.sub(r"\b[XYITN]\b", lambda word: words[word[0]], FORMS.get(name, f"{name}(X)"))
    return f"{call}.y" if is_vector else call


def result_type(name, ty):
    return "int" if name in RETURN_INT else ty
