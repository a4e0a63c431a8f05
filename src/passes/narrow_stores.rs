//! Keeps NVIDIA's assembler from miscompiling a store of part of a float's bits.
//!
//! Since LLVM 21, PTX registers have no types, and the back end stores the low part of one directly:
//!
//! ```text
//! add.rn.f32   %r2, %r1, %r1;    // 6.0, or 0x40C00000
//! st.global.b8 [%rd1], %r2;      // driver 580 stores 0x06, not 0x00
//! ```
//!
//! The assembler takes the register for a float, and converts its value. This pass sends such bits through an integer
//! addition of zero, in inline assembly that LLVM cannot fold.
//!
//! Try it:  opt -load-pass-plugin=./libkerf.so -passes=kerf-narrow-stores -S kernel.ll

use super::options::options;
use super::{Definition, Phase, WithOptions};
use crate::analysis::reachability::with_callees;
use crate::kernel::fusion::Fusion;
use crate::kernel::grid::Section;
use crate::kernel::launch::Launch;
use crate::llvm::graph::reach;
use crate::llvm::host::{Changed, Session};
use crate::llvm::{Builder, Function, Inst, Opcode, Result, Store, Type, TypeKind, Value};
use crate::target::nvptx;

options! {
    struct Options {
        /// Change only the kernels that kerf has made
        generated: bool = "generated",
    }
}

pub const PASS: Definition = Definition {
    name: "kerf-narrow-stores",
    summary: "Keep NVIDIA's assembler from converting a float whose bits are stored in parts",
    phase: Phase::Late,
    run: &WithOptions(run),
};

fn run(session: &Session, options: &Options) -> Result<Changed> {
    if !nvptx::TARGET.serves(session.module) {
        return Ok(Changed::No);
    }
    let is_generated = |function| Fusion::is_on(function) || Launch::is_on(function);
    let functions =
        with_callees(session.module.functions().filter(|&function| !options.generated || is_generated(function)));
    let exposed: Vec<_> = functions.into_iter().flat_map(exposed_floats).collect();
    for &user in &exposed {
        log::debug!("guarding the float in {}", user.value());
        let float = float_operand(user).expect("a store or bitcast of a float");
        user.replace_operand(float, as_integer_result(&Builder::before(user), float));
    }
    Ok((!exposed.is_empty()).into())
}

/// The float that a store writes, or that a `bitcast` takes the bits of.
fn float_operand(inst: Inst) -> Option<Value> {
    let operand = inst.as_store().map(Store::stored_value).or(inst.source_of(Opcode::BitCast));
    operand.filter(|value| register_bits(value.ty()).is_some())
}

/// The stores of floats that the back end must cut up, and the casts of floats whose bits reach a store.
fn exposed_floats(function: Function) -> Vec<Inst> {
    let layout = function.module().data_layout();
    let stores = function.instructions().filter_map(|inst| inst.as_store());
    let is_cut_up = |store: &Store| store.align() < layout.store_size(store.stored_value().ty().scalar());
    let suspects = stores.filter(|store| float_operand(**store).is_none() || is_cut_up(store));
    // The back end undoes packing, so any integer operation may pass bits on as they are.
    let keeps_bits =
        |source: &Inst| source.ty().scalar().is_int() && !source.is(Opcode::Load) && !is_assembly(**source);
    let exposed = reach(suspects.map(|store| *store), |inst| {
        let carried = inst.as_store().map_or_else(|| inst.operands().collect(), |store| vec![store.stored_value()]);
        carried.into_iter().filter_map(Value::as_inst).filter(keeps_bits)
    });
    let needs_guard = |float: Value| !float.is_constant() && !is_guarded(float);
    exposed.into_iter().filter(|&inst| float_operand(inst).is_some_and(needs_guard)).collect()
}

/// Whether an earlier run made this float.
fn is_guarded(float: Value) -> bool {
    let lane = float.as_insert_element().map_or(float, |insert| insert.element());
    lane.source_of(Opcode::BitCast).is_some_and(is_assembly)
}

fn is_assembly(value: Value) -> bool {
    value.as_call().is_some_and(|call| call.is_inline_assembly())
}

fn register_bits(ty: Type) -> Option<u32> {
    let TypeKind::Float { bits } = ty.scalar().kind() else { return None };
    [16, 32, 64].contains(&bits).then_some(bits)
}

/// The same float, or vector of floats, from registers that an integer instruction wrote.
fn as_integer_result(builder: &Builder, float: Value) -> Value {
    let bits = register_bits(float.ty()).expect("a float that fills a register");
    // The constraint letters of PTX's 16-, 32- and 64-bit registers.
    let class = ["h", "r", "l"][bits.ilog2() as usize - 4];
    let guard = |lane: Value| {
        let integer = builder.bitcast(lane, builder.context().int(bits));
        let sum = builder.pure_assembly(&format!("add.u{bits} $0, $1, 0;"), &format!("={class},{class}"), integer);
        builder.bitcast(sum, lane.ty())
    };
    let guard_lane = |lane| guard(builder.extract_element(float, lane));
    if float.ty().is_vector() { builder.vector(float.ty(), guard_lane) } else { guard(float) }
}
