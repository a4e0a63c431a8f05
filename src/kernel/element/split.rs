//! How a reduction may be cut into parts, and the `struct kerf_parts_` that tells the launches of `kerf.h`.

use crate::llvm::{Context, Function, Global, Type, Value};

#[derive(Clone, PartialEq)]
pub enum Split {
    /// Every part starts with the initial value, and takes any of the elements. A combiner promises that this is right.
    Freely,
    /// There is one part, which takes the elements in order.
    InOrder,
    Derived(Parts),
}

/// The parts of a reduction whose combiner `kerf-combiner` derived. Only the first starts with the initial value, and
/// the combiner needs its second operand to hold the later elements.
#[derive(Clone, PartialEq)]
pub struct Parts {
    /// Of the data and the hidden fields after it, which start as zero bytes.
    pub size: u64,
    /// `void(ptr part)` makes an empty part.
    pub clear: Function,
    /// Joins parts whose elements are interleaved, if the combiner cannot.
    pub merge: Option<Function>,
    /// `i32(ptr part, i64 first_rank)` says whether merging gave the right result. If not, the elements have to be
    /// accumulated again in contiguous parts.
    pub is_exact: Option<Function>,
    /// The offset of an `i64` that must hold the element's position, counted from 1, when the accumulator runs.
    /// Neighbours that go to one part may share the first one's.
    pub clock: Option<u64>,
    /// Whether each part must take consecutive elements.
    pub is_contiguous: bool,
}

impl Parts {
    /// What the hidden fields need.
    pub const ALIGN: u64 = 8;

    pub fn is_exact_type(context: Context) -> Type {
        context.i32().function(&[context.ptr(), context.i64()])
    }

    /// Whether the combiner alone cannot join parts whose elements are interleaved.
    pub fn is_ranked(&self) -> bool {
        self.merge.is_some() || self.is_exact.is_some()
    }
}

/// The fields of `struct kerf_parts_`, in order.
#[derive(Clone, Copy)]
enum Field {
    TakesOwnData,
    Size,
    Clear,
    Merge,
    IsExact,
    Clock,
    IsContiguous,
}

const FIELD_COUNT: usize = Field::IsContiguous as usize + 1;

/// A variable of that type.
#[derive(Clone, Copy)]
pub struct SplitRecord(Global);

impl SplitRecord {
    pub(super) fn at(pointer: Value) -> Option<SplitRecord> {
        let global = pointer.strip_casts().as_global()?;
        if global.initializer()?.ty().fields().len() == FIELD_COUNT { Some(SplitRecord(global)) } else { None }
    }

    fn get(self, field: Field) -> Option<Value> {
        self.0.initializer()?.member(field as usize)
    }

    pub(super) fn takes_own_data(self) -> Option<bool> {
        Some(self.get(Field::TakesOwnData)?.as_u64()? != 0)
    }

    /// `None` if it is damaged.
    pub(super) fn read(self, data_size: u64) -> Option<Split> {
        let context = self.0.context();
        let number = |field| self.get(field)?.as_u64();
        let function = |field, signature| {
            let pointer = self.get(field).filter(|pointer| pointer.ty().is_pointer())?;
            if pointer.is_zero() { Some(None) } else { function_of(pointer, signature).map(Some) }
        };
        let size = number(Field::Size)?;
        let clear = function(Field::Clear, context.void().function(&[context.ptr()]))?;
        let merge = function(Field::Merge, context.void().function(&[context.ptr(); 2]))?;
        let is_exact = function(Field::IsExact, Parts::is_exact_type(context))?;
        let clock = Some(number(Field::Clock)?).filter(|&offset| offset != 0);
        let is_contiguous = number(Field::IsContiguous)? != 0;
        // Two hidden words for each byte, and a clock, are the most that a part needs.
        let fits =
            (data_size..=data_size.saturating_mul(32)).contains(&size) && clock.is_none_or(|offset| offset < size);
        match clear {
            None if size == 0 => Some(Split::InOrder),
            None => Some(Split::Freely),
            Some(clear) if fits => Some(Split::Derived(Parts { size, clear, merge, is_exact, clock, is_contiguous })),
            Some(_) => None,
        }
    }

    /// Lets launches fold what it says, once no pass will rewrite it.
    pub(super) fn freeze(self) {
        self.0.set_read_only(true);
    }

    pub(super) fn write(self, split: &Split) {
        let mut fields: Vec<_> = self.0.initializer().into_iter().flat_map(Value::members).collect();
        let mut count =
            |field: Field, number: u64| fields[field as usize] = fields[field as usize].ty().const_int(number);
        match split {
            Split::Freely => {}
            Split::InOrder => count(Field::Size, 0),
            Split::Derived(parts) => {
                count(Field::Size, parts.size);
                count(Field::Clock, parts.clock.unwrap_or(0));
                count(Field::IsContiguous, parts.is_contiguous.into());
                let functions =
                    [(Field::Clear, Some(parts.clear)), (Field::Merge, parts.merge), (Field::IsExact, parts.is_exact)];
                for (field, function) in functions {
                    let ty = fields[field as usize].ty();
                    fields[field as usize] = function.map_or(ty.zero(), |it| it.const_pointer_cast(ty));
                }
            }
        }
        self.0.set_initializer(self.0.value_type().const_aggregate(&fields));
    }
}

/// The function that a pointer in a mark points to, if it has this type.
pub(super) fn function_of(pointer: Value, signature: Type) -> Option<Function> {
    pointer.strip_casts().as_function().filter(|function| function.value_type() == signature)
}
