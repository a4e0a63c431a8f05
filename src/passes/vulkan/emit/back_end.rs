//! Hands each kernel to LLVM's SPIR-V back end, as a function that mentions no pointer.
//!
//! Each [`Operation`] becomes a call of a *marker*: an undefined function, `kerf.marker.N`, whose number stands for the
//! operation and its object. The back end passes such calls through, and [`super::finish`] replaces them.

use indexmap::IndexSet;
use rspirv::dr;

use super::objects::{Objects, element_of, object_of};
use crate::llvm::{self, Builder, Error, Function, Linkage, Opcode, OwnedModule, Result, Scratch, Type, Value};
use crate::target::vulkan::{self, Operation};

const MARKER_PREFIX: &str = "kerf.marker.";

/// What the calls of one undefined function stand for.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Marker {
    pub operation: Operation,
    /// Of an access: the object's number, and the element.
    pub view: Option<(usize, Type)>,
    signature: Type,
}

pub type Markers = IndexSet<Marker>;

pub fn marker_named(markers: &Markers, name: &str) -> Option<Marker> {
    markers.get_index(name.strip_prefix(MARKER_PREFIX)?.parse().ok()?).copied()
}

/// One result for each input, up to the first failure.
pub fn compile(inputs: &[OwnedModule]) -> impl Iterator<Item = Result<dr::Module>> {
    let read = |bytes: Vec<u8>| dr::load_bytes(bytes).map_err(|cause| cause.to_string());
    llvm::emit_objects(inputs).into_iter().map(move |object| object.and_then(read).map_err(failed))
}

fn failed(cause: String) -> Error {
    Error::new(format!("the SPIR-V back end of LLVM {} failed: {cause}", llvm::VERSION))
}

/// The module that the back end is to get.
pub fn input(kernel: Function, objects: &Objects) -> Result<(OwnedModule, Markers)> {
    let _scratch = Scratch::new(kernel.module());
    let copy = kernel.clone_as("");
    let (mut markers, mut functions) = (IndexSet::new(), Vec::new());
    for (original, call) in kernel.calls().zip(copy.calls().collect::<Vec<_>>()) {
        let Some(operation) = Operation::of(original) else { continue };
        let object_number = || objects.get_index_of(&object_of(original)).expect("an object that is accessed");
        let view = operation.is_access().then(|| (object_number(), element_of(original)));
        let args = &call.args()[usize::from(view.is_some())..];
        let signature = call.ty().function_taking(args);
        let (number, is_new) = markers.insert_full(Marker { operation, view, signature });
        if is_new {
            let name = format!("{MARKER_PREFIX}{number}");
            functions.push(copy.module().add_function(&name, signature, Linkage::External));
        }
        call.replace_with(Builder::before(call.inst()).call(functions[number], args).value());
    }
    settle_undefined(copy);
    for slot in copy.instructions().filter(|inst| inst.is(Opcode::Alloca)) {
        slot.erase();
    }
    let module = copy.isolate_body("kerf.body");
    module.verify().map_err(failed)?;
    module.set_triple(vulkan::TRIPLE);
    Ok((module, markers))
}

/// Makes `undef` and `poison` zero, after which `freeze` has nothing to do. Drivers treat `OpUndef` as LLVM treats
/// poison, and SPIR-V has no way to stop it from spreading.
fn settle_undefined(function: Function) {
    for inst in function.instructions() {
        let is_partly_undefined = |value: Value| value.is_undefined() || value.members().any(Value::is_undefined);
        for (index, operand) in inst.operands().enumerate().filter(|&(_, operand)| is_partly_undefined(operand)) {
            let settled = |lane: Value| if lane.is_undefined() { lane.ty().zero() } else { lane };
            let (ty, lanes) = (operand.ty(), Vec::from_iter(operand.members().map(settled)));
            inst.set_operand(index, if lanes.is_empty() { ty.zero() } else { ty.const_aggregate(&lanes) });
        }
        if let Some(freeze) = inst.as_freeze() {
            inst.replace_with(freeze.source());
        }
    }
}
