from kerfdev import corpus
from kerfdev.stateful import rate

for suite, step, target in [("piglit", 4, 97), ("gegl", 2, 99), ("silx", 1, 99), ("pocl", 1, 99)]:
    promised, proved = rate.Count(), rate.Count()
    for program in [program for program in corpus.programs(suite) if "/" not in program.name][::step]:
        try:
            bitcode = corpus.compile_ir(program, "spir64")
        except corpus.Rejected:
            continue
        promised.add(rate.of_kerf(bitcode, "buffer-offset;atomics"))
        proved.add(rate.of_kerf(bitcode, "atomics"))
    print(suite, promised.stateful, proved.stateful, promised.total, *promised.stateless, sep="\n")
    assert promised.total > 100 and promised.percent >= target
    assert 0 < proved.stateful < promised.stateful
