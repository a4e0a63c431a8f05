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

use super::{Definition, NoOptions, Phase};
use crate::llvm::graph::reach;
use crate::llvm::host::{Changed, Session};
use crate::llvm::{Builder, Function, Inst, Opcode, Result, Type, TypeKind, Value};
use crate::target::nvptx;

pub const PASS: Definition = Definition {
    name: "kerf-narrow-stores",
    summary: "Keep NVIDIA's assembler from converting a float whose bits are stored in parts",
    phase: Phase::Late,
    run: &NoOptions(run),
};

fn run(session: &Session) -> Result<Changed> {
    if !nvptx::TARGET.serves(session.module) {
        return Ok(Changed::No);
    }
    let exposed: Vec<_> = session.module.functions().flat_map(exposed_floats).collect();
    for &user in &exposed {
        let (builder, float) = (Builder::before(user), user.operand(0));
        user.set_operand(0, as_integer_result(&builder, float));
    }
    Ok((!exposed.is_empty()).into())
}

/// The stores that the back end must cut up, and the casts whose bits reach a store. Operand 0 of each is a float.
fn exposed_floats(function: Function) -> Vec<Inst> {
    use Opcode::{BitCast, InsertElement, Load, Store};
    let layout = function.module().data_layout();
    let is_float = |value: Value| register_bits(value.ty()).is_some();
    let stores = function.instructions().filter(|inst| inst.is(Store));
    let is_cut_up = |store: &Inst| store.align() < layout.store_size(store.operand(0).ty().scalar());
    // The back end undoes packing, so any integer operation may pass bits on as they are.
    let keeps_bits = |source: &Inst| {
        source.ty().scalar().is_int() && !source.is(Load) && !source.as_call().is_some_and(|it| it.is_inline_assembly())
    };
    let exposed = reach(stores.filter(|store| !is_float(store.operand(0)) || is_cut_up(store)), |inst| {
        let carried = inst.operands().take(if inst.is(Store) { 1 } else { usize::MAX });
        carried.filter_map(Value::as_inst).filter(keeps_bits)
    });
    let is_guarded = |float: Value| {
        let lane = if float.is(InsertElement) { float.operand(1) } else { float };
        lane.is(BitCast) && lane.operand(0).as_call().is_some_and(|call| call.is_inline_assembly())
    };
    let needs_guard = |float: Value| is_float(float) && !float.is_constant() && !is_guarded(float);
    exposed.into_iter().filter(|inst| (inst.is(Store) || inst.is(BitCast)) && needs_guard(inst.operand(0))).collect()
}

fn register_bits(ty: Type) -> Option<u32> {
    let TypeKind::Float { bits } = ty.scalar().kind() else { return None };
    [16, 32, 64].contains(&bits).then_some(bits)
}

/// The same float, or vector of floats, from registers that an integer instruction wrote.
fn as_integer_result(builder: &Builder, float: Value) -> Value {
    let bits = register_bits(float.ty()).expect("a float that fills a register");
    let class = ["h", "r", "l"][bits.ilog2() as usize - 4];
    let guard = |lane: Value| {
        let integer = builder.bitcast(lane, builder.context().int(bits));
        let sum = builder.pure_assembly(&format!("add.u{bits} $0, $1, 0;"), &format!("={class},{class}"), integer);
        builder.bitcast(sum, lane.ty())
    };
    let guard_lane = |lane| guard(builder.extract_element(float, lane));
    if float.ty().is_vector() { builder.vector(float.ty(), guard_lane) } else { guard(float) }
}
