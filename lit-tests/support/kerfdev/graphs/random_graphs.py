"""Writes the C source of a random graph: its kernels, its marks, and the table that cases.h describes."""

import random
from dataclasses import dataclass, field

SIZES = {"u8": 1, "i16": 2, "u32": 4, "float": 4, "double": 8, "uchar4": 4, "float4": 16}
SIZES |= {"rgb": 3, "rgba": 4, "pair": 8, "record": 12, "table": 256}
ELEMENTS = [*SIZES][:-1] + ["float", "float", "u8", "u32"]
BORDERS = ["CLAMP", "MIRROR", "ZERO", "WRAP"]

# What each type of accumulator does with the number `n`.
ACCUMULATORS = {"u32": "*data += n;", "float": "*data += REAL(n);", "table": "++data->bins[n % 64];"}


@dataclass
class Operand:
    value: int
    width: int = 1
    height: int = 1
    border: str = "CLAMP"
    dimensions: int = 0  # Of the parameter; none for a plain input.


@dataclass
class Value:
    type: str
    operands: list[Operand] = field(default_factory=list)
    is_reduction: bool = False
    axes: list[int] = field(default_factory=list)
    has_settings: bool = False

    @property
    def rounds(self) -> bool:
        return self.is_reduction and self.type == "float"


class Graph:
    def __init__(self, seed: int) -> None:
        self.seed, self.name, self.random = seed, f"g{seed}", random.Random(seed)
        self.input_count = self.random.choice([1, 1, 2, 3])
        self.values = [Value(self.random.choice(ELEMENTS)) for _ in range(self.input_count)]
        for _ in range(self.random.choice([1, 2, 2, 3, 3, 4, 6])):
            self.values.append(self.step())
        arrays = range(self.input_count, len(self.values))
        while self.random.random() < 0.2 and len(self.values) < len(arrays) + self.input_count + 2:
            operands = [Operand(self.random.choice(arrays))]
            self.values.append(Value(self.random.choice([*ACCUMULATORS]), operands, True, self.axes()))
        used = {operand.value for value in self.values for operand in value.operands}
        steps = range(self.input_count, len(self.values))
        self.outputs = [index for index in steps if index not in used or self.random.random() < 0.15][-5:]
        self.random.shuffle(self.outputs)

    def axes(self) -> list[int]:
        return [axis for axis in range(3) if self.random.random() < 0.12]

    def step(self) -> Value:
        count = self.random.choice([1, 1, 1, 2, 2, 3])
        values = [len(self.values) - 1 if self.random.random() < 0.7 else 0]
        values += [self.random.randrange(len(self.values)) for _ in range(count - 1)]
        operands = [self.operand(value) for value in values]
        return Value(self.random.choice(ELEMENTS), operands, False, self.axes(), self.random.random() < 0.2)

    def operand(self, value: int) -> Operand:
        choose, kind = self.random.choice, self.random.random()
        if kind < 0.35:
            return Operand(value)
        if kind < 0.5:
            return Operand(value, choose([1, 3, 5, 9, 63]), 1, choose(BORDERS), 1)
        width, height = choose([1, 3, 3, 3, 5, 7]), choose([1, 3, 3, 3, 5])
        if kind > 0.97:
            width, height = choose([(63, 3), (1, 63), (13, 11), (35, 1)])
        return Operand(value, width, height, choose(BORDERS), 2)

    def reading(self, name: str, operand: Operand) -> str:
        """Statements that fold a parameter into `n`."""
        element, width, height = self.values[operand.value].type, operand.width, operand.height
        if not operand.dimensions:
            return f"n = n * 31 + from_{element}({name});"

        def tap(row: object, column: object) -> str:
            return f"{name}[{row}][{column}]" if operand.dimensions == 2 else f"{name}[{column}]"

        every = f"for (int j = 0; j < {height}; ++j) for (int i = 0; i < {width}; ++i)"
        spots = [(0, 0), (height - 1, width - 1), (self.random.randrange(height), self.random.randrange(width))]
        forms = ["".join(f"n = n * 31 + from_{element}({tap(*spot)});" for spot in spots)] * 3
        forms += [f"{every} n += from_{element}({tap('j', 'i')}) * (1 + i + 3 * j);"] * 2
        anywhere = tap(f"n / 4 % {height}", f"n % {width}")
        forms += [f"n += from_{element}({tap(height // 2, 0)}); n ^= from_{element}({anywhere});"]
        forms += [f"{every} {{ n += from_{element}({tap('j', 'i')}); if (n % 7 == 0) break; }}"]
        forms += [f"for (int i = 0; i < {width * height}; i += 2) n += from_{element}(((const {element} *){name})[i]);"]
        if element == "float":
            forms += [f"{{ float s = 0; {every} s += {tap('j', 'i')} * 0.13f; n += from_float(s); }}"] * 4
        return self.random.choice(forms)

    def kernel(self, index: int) -> str:
        value, name = self.values[index], f"{self.name}_k{index}"
        parameters, marks, body = [], [], [f"u32 n = {index};"]
        for number, operand in enumerate(value.operands):
            element, sizes = self.values[operand.value].type, [operand.width, operand.height][: operand.dimensions]
            parameters.append(f"const {element} p{number}" + "".join(f"[{size}]" for size in reversed(sizes)))
            window = ", ".join([element, *map(str, sizes), f"KERF_{operand.border}"])
            marks.append(f"KERF_WINDOW({window})" if sizes else element)
            body.append(self.reading(f"p{number}", operand))
        for axis in ("xyz"[axis] for axis in value.axes):
            parameters.append(f"uint32_t {axis}")
            marks.append(f"KERF_{axis.upper()}")
            body.append(f"n = n * 5 + {axis};")
        if value.has_settings:
            parameters.append("const settings *given")
            marks.append("KERF_PARAMS(settings)")
            body.append("n ^= given->salt;")
        listed, statements = ", ".join(parameters), "\n  ".join(body)
        if value.is_reduction:
            statements += f"\n  {ACCUMULATORS[value.type]}"
            mark = f"KERF_REDUCTION({value.type}, {name}, KERF_ACCUMULATOR({name}_add, {', '.join(marks)}));\n"
            return f"static void {name}_add({value.type} *data, {listed}) {{\n  {statements}\n}}\n{mark}"
        function = f"static {value.type} {name}({listed}) {{\n  {statements}\n  return to_{value.type}(n);\n}}\n"
        return function + f"KERF_KERNEL({value.type}, {name}, {', '.join(marks)});\n"

    def wiring(self) -> str:
        parts = [f"KERF_INPUT({self.values[index].type}, v{index})" for index in range(self.input_count)]
        steps = [
            f"KERF_STEP(v{index}, {self.name}_k{index}, {', '.join(f'v{operand.value}' for operand in value.operands)})"
            for index, value in enumerate(self.values)
            if value.operands
        ]
        self.random.shuffle(steps)
        outputs = f"KERF_OUTPUT({', '.join(f'v{index}' for index in self.outputs)})"
        return f"KERF_GRAPH({self.name}, {', '.join([*parts, *steps, outputs])});\n"

    def launcher(self, name: str, outputs: list[int], inputs: list[int], has_settings: bool) -> str:
        macro = "kerf_reduce" if len(outputs) == 1 and self.values[outputs[0]].is_reduction else "kerf_map"
        arrays = ", ".join(f"({self.values[value].type} *)a[{index}]" for index, value in enumerate(outputs + inputs))
        call = f"{macro}_with({name}, given," if has_settings else f"{macro}({name},"
        return f"static void {name}_launch(kerf_range r, void **a, const settings *given) {{ {call} r, {arrays}); }}\n"

    def table(self) -> str:
        functions, rows = [], []
        for index, value in enumerate(self.values):
            name = f"{self.name}_k{index}"
            arguments = [
                f"in[{number}]" if operand.dimensions else f"*({self.values[operand.value].type} *)in[{number}]"
                for number, operand in enumerate(value.operands)
            ]
            listed = ", ".join(arguments + [f"at[{axis}]" for axis in value.axes] + ["given"] * value.has_settings)
            made = f"{name}({listed})" if value.operands else f"to_{value.type}(at[0])"
            call = f"{name}_add(out, {listed})" if value.is_reduction else f"*({value.type} *)out = {made}"
            functions.append(
                f"static void {name}_plain(void *out, void **in, const u32 *at, const settings *given) {{ {call}; }}\n"
            )
            if value.operands:
                functions.append(self.launcher(name, [index], [it.value for it in value.operands], value.has_settings))
            operands = ", ".join(f"{{{it.value}, {it.width}, {it.height}, {it.border}}}" for it in value.operands)
            rest = f", {name}_launch, {len(value.operands)}, {{{operands}}}" if value.operands else ""
            rows.append(f"{{sizeof({value.type}), {value.is_reduction:d}, {value.rounds:d}, {name}_plain{rest}}}")
        has_settings = any(value.has_settings for value in self.values)
        functions.append(self.launcher(self.name, self.outputs, [*range(self.input_count)], has_settings))
        counts = f"{self.seed}, {self.input_count}, {len(self.values)}, {len(self.outputs)}"
        outputs = ", ".join(map(str, self.outputs))
        fields = f"{counts}, {{{outputs}}}, {self.name}_launch, (const value[]){{{', '.join(rows)}}}"
        return "".join(functions) + f"static const graph {self.name}_table = {{{fields}}};\n"

    def source(self) -> str:
        kernels = "".join(self.kernel(index) for index in range(self.input_count, len(self.values)))
        return f"{kernels}{self.wiring()}#if __STDC_HOSTED__\n{self.table()}#endif\n"


def source_of(graphs: list[Graph]) -> str:
    tables = "".join(f"&{graph.name}_table, " for graph in graphs)
    listing = f"#if __STDC_HOSTED__\nconst graph *const graphs[] = {{{tables}0}};\n#endif\n"
    return '#include "cases.h"\n' + "".join(graph.source() for graph in graphs) + listing
