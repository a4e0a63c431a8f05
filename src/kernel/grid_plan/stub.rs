//! The kernels that `KERF_FUSED` defines. Each has a prototype and a launch stub on the host, and waits for its body.
//!
//! ```text
//! define ptx_kernel void @_Z1FPKfiPf(ptr %x, i32 %n, ptr %y) {
//!   call void @kerf_grid_stub_("app.cu\n7\nF = a(x, t, n); b<4>(t, y, n)", "(const float *x, int n, float *y)",
//!                              "b<4>", @list, @stop)
//! ```
//!
//! include/kerf/stub.h writes that call. `@list` calls `kerf_grid_stage_` on each kernel that is listed after the plan.

use super::parser;
use super::syntax::Plan;
use crate::kernel::grid::{GridKernel, GridKernels};
use crate::llvm::{Call, Error, Function, Module, Result, Value, split_list};

const MARKER: &str = "kerf_grid_stub_";
const STAGE_MARKER: &str = "kerf_grid_stage_";

pub struct Stub {
    pub kernel: GridKernel,
    /// As the source declares them, such as `const float *x`.
    pub parameters: Vec<String>,
    /// The kernels that are listed after the plan, each with its spelling there.
    pub listed: Vec<(String, Function)>,
    /// `void stop(const char *problem, const char *file, unsigned line, const char *kernel)`, unless checks are off.
    pub stop: Option<Function>,
    list: Option<Function>,
}

impl Stub {
    pub fn any_in(module: Module) -> bool {
        module.function(MARKER).is_some_and(|marker| marker.is_used())
    }

    pub fn is(function: Function) -> bool {
        function.calls().any(is_marker)
    }

    /// In module order, each with its plan.
    pub fn all(module: Module) -> Result<Vec<(Plan, Stub)>> {
        if !Stub::any_in(module) {
            return Ok(Vec::new());
        }
        let kernels = GridKernels::of(module);
        module
            .functions()
            .flat_map(Function::calls)
            .filter(|&call| is_marker(call))
            .map(|call| read(call, &kernels))
            .collect()
    }

    /// Gives each stub's name, linkage and uses to the kernel beside it, and removes what the header defined for it.
    pub fn replace_all(replacements: &[(&Stub, Function)]) {
        let Some(module) = replacements.first().map(|(_, fused)| fused.module()) else { return };
        let mut helpers = Vec::new();
        for &(stub, fused) in replacements {
            helpers.extend(stub.list.map(|list| list.name()));
            fused.link_like(*stub.kernel.function);
            fused.supplant(stub.kernel.function);
        }
        helpers.extend([MARKER.into(), STAGE_MARKER.into()]);
        for name in helpers {
            if let Some(helper) = module.function(&name).filter(|helper| !helper.is_referenced()) {
                helper.erase();
            }
        }
    }
}

fn is_marker(call: Call) -> bool {
    call.callee().is_some_and(|callee| callee.name() == MARKER)
}

fn read(call: Call, kernels: &GridKernels) -> Result<(Plan, Stub)> {
    let malformed = || Error::new(format!("only KERF_FUSED may call '{MARKER}'")).at(call.value());
    let kernel = kernels.get(call.function()).ok_or_else(malformed)?;
    let [plan, parameters, stages, list, stop] = call.args()[..] else { return Err(malformed()) };
    let text = |value: Value| value.strip_casts().pointee_string().ok_or_else(malformed);
    let [list, stop] = [list, stop].map(|value| value.strip_casts().as_function());
    let context = call.context();
    let stop_type = context.void().function(&[context.ptr(), context.ptr(), context.i32(), context.ptr()]);
    if stop.is_some_and(|stop| stop.value_type() != stop_type) {
        return Err(malformed());
    }

    let mut plans = parser::parse_marker(&text(plan)?).ok_or_else(malformed)??;
    if let Some(second) = plans.get(1) {
        let problem = "KERF_FUSED takes one plan, without a name; leave out each 'NAME ='";
        return Err(Error::new(problem).located(Some(second.location.clone())));
    }
    let parameters = text(parameters)?;
    let parameters = parameters.strip_prefix('(').and_then(|rest| rest.strip_suffix(')')).ok_or_else(malformed)?;
    let mut parameters = split_list(parameters);
    parameters.retain(|parameter| parameter != "void");
    let kernels =
        list.into_iter().flat_map(Function::calls).map(|call| call.args().first()?.strip_casts().as_function());
    let listed = split_list(&text(stages)?).into_iter().zip(kernels);
    let listed = listed.filter_map(|(spelling, kernel)| Some((spelling, kernel?))).collect();
    Ok((plans.remove(0), Stub { kernel, parameters, listed, stop, list }))
}
