from kerfdev.robustness.verdict import Case, judge, normalized

module = normalized("define i32 @f(i32 %a) {\n%b = add i32 %a, 0\n%c = mul i32 %b, %b\nret i32 %a\n}")
crash, broken = "trigger-crash-module", "function(trigger-verifier-error)"
for passes in ["kerf-cpu", "function(dce)", "kerf-cpu<fast>", crash, broken, "function(reg2mem)"]:
    verdict, text = judge(Case("", module, passes))
    print(verdict.value, *text.splitlines()[:1])

unknown_processor = 'target triple = "x86_64-unknown-linux-gnu"\ndefine void @f() "target-cpu"="none" {\nret void\n}'
verdict, text = judge(Case("", unknown_processor, "function(instcombine)"))
print(verdict.value, text.splitlines()[-1])
