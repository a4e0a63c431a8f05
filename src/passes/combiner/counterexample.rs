//! Looks for proof that an accumulator is not its own combiner.
//!
//! It folds four sample elements in two ways: all in a row, and as one element joined with the partial result of the
//! other three. LLVM evaluates both at compile time. `*sum += v * v` squares the partial result, and a counter counts it
//! as one, so the two differ. If they agree, or do not fold to constants, nothing is proved.

use std::fmt;

use crate::analysis::body::{self, ElementBody, Field, Purpose};
use crate::kernel::element::{Kernel, Memory, Reduction};
use crate::llvm::{Function, Optimizer, Type, Value};

const SAMPLES: [u64; 4] = [2, 3, 5, 7];

/// A byte may be a `bool`, which has no other values.
const BYTE_SAMPLES: [u64; 4] = [1, 1, 0, 1];

/// Rounding may move a floating-point result this far, relatively, even in half precision.
const TOLERANCE: f64 = 0.01;

/// Beyond this, an accumulator is an array that no sample says much about.
const MAX_BYTES: u64 = 1024;

pub struct Counterexample {
    samples: [u64; 4],
    in_a_row: String,
    joined: String,
}

pub fn find(
    kernel: &Kernel,
    reduction: &Reduction,
    body: ElementBody,
    optimizer: &Optimizer,
) -> Option<Counterexample> {
    let fields =
        Some(reduction.size).filter(|&size| size <= MAX_BYTES).and_then(|size| body::fields(body.function, size))?;
    if fields.iter().any(|field| field.ty.is_pointer()) {
        return None;
    }
    let probe = build_probe(kernel, reduction, &fields);
    body::flatten(probe, Purpose::Analysis, optimizer);
    let results: Vec<_> = body::returned_value(probe).filter(|_| probe.blocks().count() == 1)?.members().collect();
    let (in_a_row, joined) = results.split_at_checked(fields.len())?;
    fields.iter().zip(in_a_row.iter().zip(joined)).find_map(|(field, (&in_a_row, &joined))| {
        let (in_a_row, joined) = difference(in_a_row, joined)?;
        Some(Counterexample { samples: samples_for(field.ty), in_a_row, joined })
    })
}

fn samples_for(ty: Type) -> [u64; 4] {
    if ty.int_bits() == Some(8) { BYTE_SAMPLES } else { SAMPLES }
}

/// A function that returns the fields of both results.
fn build_probe(kernel: &Kernel, reduction: &Reduction, fields: &[Field]) -> Function {
    let context = kernel.function.context();
    let result_type = context.struct_of(&fields.iter().chain(fields).map(|field| field.ty).collect::<Vec<_>>(), false);
    let builder = body::start_probe(kernel.function, result_type.function(&[]));
    let accumulate = |data, input| kernel.accumulate(&builder, data, input);

    let [in_a_row, joined, partial] = [(); 3].map(|()| reduction.fresh(&builder));
    for index in 0..SAMPLES.len() {
        let element = Memory::on_stack(&builder, reduction.size, reduction.align);
        for &Field { offset, ty } in fields {
            let sample = samples_for(ty)[index];
            element.store(
                &builder,
                if ty.is_float() { ty.const_float(sample as f64) } else { ty.const_int(sample) },
                offset,
            );
        }
        accumulate(in_a_row, element);
        accumulate(if index == 0 { joined } else { partial }, element);
    }
    accumulate(joined, partial);

    let load =
        |data: Memory| fields.iter().map(|field| data.load(&builder, field.ty, field.offset)).collect::<Vec<_>>();
    let values = [load(in_a_row), load(joined)].concat().into_iter().enumerate();
    builder.ret(values.fold(result_type.poison(), |all, (index, value)| builder.insert_value(all, value, index)));
    builder.function()
}

fn difference(left: Value, right: Value) -> Option<(String, String)> {
    if let (Some(left), Some(right)) = (left.as_i64(), right.as_i64()) {
        return (left != right).then(|| (left.to_string(), right.to_string()));
    }
    let (left, right) = (left.as_f64()?, right.as_f64()?);
    let scale = left.abs().max(right.abs()).max(1.0);
    ((left - right).abs() > TOLERANCE * scale).then(|| (left.to_string(), right.to_string()))
}

impl fmt::Display for Counterexample {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Counterexample { samples: [a, b, c, d], in_a_row, joined } = self;
        write!(
            f,
            "the elements {a}, {b}, {c}, {d} give {in_a_row} on one thread, but {joined} when split after the first"
        )
    }
}
