//! C's math functions that kerf has forms of, and the calls into glibc's vector library.

use super::bodies::symbol_of;
use crate::llvm::{Attr, AttrIndex, Attributed, Builder, Call, Function, Linkage, MemoryEffects, Opcode, Type, Value};
use crate::target::cpu;

/// How kerf computes one of C's functions. Each has a `float` and a `double` form.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum MathKind {
    /// libmvec and libclc both have it, within a few ulp.
    Approximate,
    /// The embedded library has it, exactly.
    Exact,
    /// It rounds to a whole number. LLVM has an intrinsic of its name, and the embedded library a stand-in.
    Rounding,
    /// It is that rounding, converted to an integer.
    ToInteger(&'static str),
    /// LLVM has this intrinsic for it.
    Intrinsic(&'static str),
    /// It stores the sine and the cosine.
    SinCos,
}

/// Each with its parameters: `x` is a real number, and `p` a pointer to one.
const FUNCTIONS: &[(MathKind, &str, &str)] = &[
    (MathKind::Approximate, "x", "exp exp2 exp10 expm1 log log2 log10 log1p cbrt erf erfc"),
    (MathKind::Approximate, "x", "sin cos tan asin acos atan sinh cosh tanh asinh acosh atanh"),
    (MathKind::Approximate, "xx", "pow atan2 hypot"),
    (MathKind::Exact, "xx", "fmod remainder fdim nextafter"),
    (MathKind::Rounding, "x", "floor ceil trunc round rint nearbyint"),
    (MathKind::ToInteger("round"), "x", "lround llround"),
    (MathKind::ToInteger("rint"), "x", "lrint llrint"),
    (MathKind::Intrinsic("sqrt"), "x", "sqrt"),
    (MathKind::Intrinsic("fabs"), "x", "fabs"),
    (MathKind::Intrinsic("minnum"), "xx", "fmin"),
    (MathKind::Intrinsic("maxnum"), "xx", "fmax"),
    (MathKind::Intrinsic("copysign"), "xx", "copysign"),
    (MathKind::Intrinsic("fma"), "xxx", "fma"),
    (MathKind::SinCos, "xpp", "sincos"),
];

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct MathFunction {
    /// That of the form for `double`.
    pub name: &'static str,
    pub kind: MathKind,
    pub real: Type,
    params: &'static str,
}

impl MathFunction {
    pub fn named(name: &str, real: Type) -> Option<MathFunction> {
        if real != real.context().f32() && real != real.context().f64() {
            return None;
        }
        FUNCTIONS.iter().find_map(|&(kind, params, names)| {
            Some(MathFunction { name: names.split(' ').find(|&known| known == name)?, kind, real, params })
        })
    }

    /// What a declaration stands for, as C or LLVM names it. An intrinsic may take vectors.
    pub fn declared_by(function: Function) -> Option<MathFunction> {
        let (types, returns) = (function.param_types(), function.return_type().scalar());
        let real = types.first().filter(|_| !function.is_defined())?.scalar();
        let found = match function.intrinsic_name() {
            Some(name) => MathFunction::named(name.strip_prefix("llvm.")?, real)?,
            None if types[0] == real.context().f32() => MathFunction::named(function.name().strip_suffix('f')?, real)?,
            None => MathFunction::named(&function.name(), types[0])?,
        };
        let fits = |(code, ty): (char, &Type)| if code == 'p' { ty.is_pointer() } else { *ty == types[0] };
        let gives = match found.kind {
            MathKind::ToInteger(_) => returns.is_int(),
            MathKind::SinCos => returns.is_void(),
            _ => returns == real,
        };
        (gives && types.len() == found.params.len() && found.params.chars().zip(&types).all(fits)).then_some(found)
    }

    pub fn arity(self) -> usize {
        self.params.len()
    }

    /// Another function of the same precision.
    pub fn sibling(self, name: &str) -> MathFunction {
        MathFunction::named(name, self.real).expect("a function of the table")
    }

    pub fn c_name(self) -> String {
        format!("{}{}", self.name, if self.is_float() { "f" } else { "" })
    }

    /// Its parameters, as the embedded library mangles them.
    pub fn mangled_params(self) -> String {
        (if self.is_float() { "f" } else { "d" }).repeat(self.arity())
    }

    pub fn signature(self) -> Type {
        self.real.function(&vec![self.real; self.arity()])
    }

    fn is_float(self) -> bool {
        self.real == self.real.context().f32()
    }
}

pub fn is_c_name(name: &str) -> bool {
    let mut known = FUNCTIONS.iter().flat_map(|(.., names)| names.split(' '));
    known.any(|it| name.strip_prefix(it).is_some_and(|suffix| ["", "f"].contains(&suffix)))
}

/// Whether it is kerf's form of an approximate function, from either library.
pub fn is_approximation(function: Function) -> bool {
    let symbol = function.name();
    let approximate = FUNCTIONS.iter().filter(|(kind, ..)| *kind == MathKind::Approximate);
    let mut names = approximate.flat_map(|(.., names)| names.split(' '));
    VectorForm::is_scalar_function(function) || names.any(|name| symbol.starts_with(&symbol_of(name, "")))
}

/// Names the function of libmvec that a scalar function calls.
const VECTOR_FORM: Attr = Attr::Named("kerf-vector-form");

/// One of libmvec's functions.
///
/// Its forms for different instruction sets round differently, and so does the scalar function. So that an element's
/// place in a loop cannot show in its result, a single element goes through the same vector function.
#[derive(Clone, Copy)]
pub struct VectorForm(Function);

impl VectorForm {
    /// The scalar function for code that is compiled like `caller`. It stays a call until a loop is widened.
    pub fn scalar_function(math: MathFunction, caller: Function) -> Function {
        let (module, isa) = (caller.module(), cpu::VectorAbi::of(caller));
        let lanes = isa.bits / (8 * module.data_layout().store_size(math.real) as u32);
        let symbol = format!("_ZGV{}N{lanes}{}_{}", isa.letter, "v".repeat(math.arity()), math.c_name());
        module.declare(&format!("kerf.{}.{}", math.c_name(), isa.bits), math.signature(), |scalar| {
            let ty = math.real.vector(lanes);
            let vector = module.declare(&symbol, ty.function(&vec![ty; math.arity()]), |_| {});
            scalar.set_linkage(Linkage::Internal);
            scalar.set_setting(VECTOR_FORM, &vector.name());
            scalar.set_setting(Attr::TargetFeatures, isa.features);
            scalar.add_flag(Attr::NoInline);
            for function in [scalar, vector] {
                function.set_effects(MemoryEffects::None);
                // A call must stay behind its guard, which may spare nearly every element.
                function.remove_attribute(AttrIndex::Function, Attr::Speculatable);
            }
            let builder = Builder::define(scalar);
            let arguments: Vec<_> = scalar.param_values().into_iter().map(|it| builder.splat(it, lanes)).collect();
            builder.ret(builder.extract_element(VectorForm(vector).call(&builder, &arguments), builder.i32(0)));
        })
    }

    pub fn is_scalar_function(function: Function) -> bool {
        function.has(VECTOR_FORM)
    }

    pub fn of(call: Call) -> Option<VectorForm> {
        let scalar = call.callee().filter(|_| call.is(Opcode::Call))?;
        let vector = scalar.module().function(&scalar.setting(VECTOR_FORM)?)?;
        let fits = vector.return_type().is_vector() && vector.param_count() == scalar.param_count();
        fits.then_some(VectorForm(vector))
    }

    pub fn lanes(self) -> u32 {
        self.0.return_type().lanes().expect("a vector")
    }

    /// The number of lanes in the arguments is a power of two.
    pub fn call(self, builder: &Builder, arguments: &[Value]) -> Value {
        let bits = 8 * builder.module().data_layout().store_size(self.0.return_type());
        cpu::pass_vectors_whole(builder.function(), bits);
        let count = arguments[0].ty().lanes().expect("a vector");
        if count < self.lanes() {
            let repeated: Vec<_> = arguments.iter().map(|&it| builder.concatenate(&[it, it])).collect();
            return builder.slice_lanes(self.call(builder, &repeated), 0, count);
        }
        let piece = |first| {
            let slices: Vec<_> = arguments.iter().map(|&it| builder.slice_lanes(it, first, self.lanes())).collect();
            builder.call(self.0, &slices).value()
        };
        builder.concatenate(&(0..count).step_by(self.lanes() as usize).map(piece).collect::<Vec<_>>())
    }
}
