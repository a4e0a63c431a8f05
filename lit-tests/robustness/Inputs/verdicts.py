from kerfdev.robustness.verdict import Case, judge, normalized

module = normalized("define i32 @f(i32 %a) {\n%b = add i32 %a, 0\n%c = mul i32 %b, %b\nret i32 %a\n}")
crash, broken = "trigger-crash-module", "function(trigger-verifier-error)"
for passes in ["kerf-cpu", "function(dce)", "kerf-cpu<fast>", crash, broken, "function(reg2mem)"]:
    verdict, text = judge(Case("", module, passes))
    print(verdict.value, *text.splitlines()[:1])

bad_attribute = """
target triple = "amdgcn-amd-amdhsa"
define amdgpu_kernel void @f(ptr addrspace(1) %out) "amdgpu-flat-work-group-size"="64" {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  store i32 %id, ptr addrspace(1) %out
  ret void
}
"""
verdict, text = judge(Case("", bad_attribute, "default<O2>"))
print(verdict.value, text.splitlines()[-1])
