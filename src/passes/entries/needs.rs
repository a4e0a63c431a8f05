//! Checks that a GPU has all that a kernel needs. Its back end would crash on the rest, or get it wrong.

use std::collections::HashSet;

use crate::analysis::reachability::Mentions;
use crate::kernel::element::{Kernel, Model, name_in_source};
use crate::llvm::{Error, Global, Result, Value};
use crate::target::gpu::Gpu;

pub struct Needs {
    gpu: &'static Gpu,
    /// The variables that start-up code may write. Nothing runs that code on a GPU.
    set_at_start: HashSet<Global>,
    is_for_streams: bool,
}

impl Needs {
    pub fn new(model: &Model, gpu: &'static Gpu, is_for_streams: bool) -> Needs {
        let constructors = model.module.global("llvm.global_ctors").map(|list| list.value());
        let init = model.script.as_ref().and_then(|_| model.module.function("init")).map(|function| function.value());
        let mentions = Mentions::from(constructors.into_iter().chain(init));
        Needs {
            gpu,
            is_for_streams,
            set_at_start: mentions.all().filter_map(Value::as_global).filter(|it| !it.is_read_only()).collect(),
        }
    }

    pub fn check(&self, kernel: &Kernel) -> Result<()> {
        let mentions = Mentions::from(kernel.functions().map(|function| function.value()));
        let Some((value, culprit, problem)) = mentions.all().find_map(|value| {
            let (culprit, problem) = self.problem_with(value)?;
            Some((value, culprit, problem))
        }) else {
            return Ok(());
        };
        let chain: Vec<_> =
            mentions.chain_to(value).into_iter().filter_map(|it| name_in_source(it.as_symbol()?)).collect();
        let error = Error::new(format!("by way of {}, {problem}", chain.join(" -> ")));
        let instruction = culprit.as_inst().or(mentions.first_user(value).and_then(Value::as_inst));
        Err(error
            .located(instruction.and_then(|it| it.location()))
            .located(kernel.location())
            .at(kernel.function.value()))
    }

    fn problem_with(&self, value: Value) -> Option<(Value, String)> {
        const SUPPLY: &str = "define it, use a __builtin_ form, or link a device library that has it";
        let problem = match (value.as_function(), value.as_global()) {
            (Some(function), _) if function.is_defined() => {
                let mut lacking = function.instructions().filter_map(|inst| Some((inst.value(), Gpu::lacks(inst)?)));
                return lacking.next().map(|(inst, what)| (inst, format!("it needs {what}, which the GPU lacks")));
            }
            (Some(function), _) if !self.gpu.has(function) => {
                let way_out = if self.is_for_streams { "declare it with KERF_FUNCTION, in this file" } else { SUPPLY };
                "it calls a function that the GPU lacks; ".to_owned() + way_out
            }
            (_, Some(variable)) if variable.is_thread_local() => {
                "it uses a thread-local variable, which the GPU lacks".into()
            }
            (_, Some(variable)) if self.set_at_start.contains(&variable) => {
                "it uses a variable that start-up code sets, and a GPU runs none; give it a constant initializer".into()
            }
            _ => return None,
        };
        Some((value, problem))
    }
}
