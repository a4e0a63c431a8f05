//! Reads a builtin's mangled name, which alone tells `int` from `uint`.

use crate::llvm::{Context, Function, Type};
use crate::target::opencl;

/// A scalar type, as the Itanium ABI spells it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Scalar(&'static str);

impl Scalar {
    pub const HALF: Scalar = Scalar("Dh");
    const EVENT: Scalar = Scalar("9ocl_event");
    const ALL: [&str; 12] = ["c", "h", "s", "t", "i", "j", "l", "m", "f", "d", Self::HALF.0, Self::EVENT.0];

    /// Nothing for `event_t`, whose type depends on the triple.
    pub fn ty(self, context: Context) -> Option<Type> {
        Some(match self.0 {
            "c" | "h" => context.i8(),
            "s" | "t" => context.int(16),
            "i" | "j" => context.i32(),
            "l" | "m" => context.i64(),
            "Dh" => context.f16(),
            "f" => context.f32(),
            "d" => context.f64(),
            _ => return None,
        })
    }
}

/// A scalar or vector, or a pointer to one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Parameter {
    pub scalar: Scalar,
    pub lanes: Option<u32>,
    pub is_pointer: bool,
}

impl Parameter {
    /// The type of the value, or of what is pointed to.
    pub fn data_type(self, context: Context) -> Option<Type> {
        self.scalar.ty(context).map(|scalar| self.lanes.map_or(scalar, |lanes| scalar.vector(lanes)))
    }

    /// The mangling of one lane, with a pointer made private.
    pub fn lane_mangling(self) -> String {
        format!("{}{}", if self.is_pointer { "P" } else { "" }, self.scalar.0)
    }

    fn matches(self, ty: Type) -> bool {
        if self.is_pointer { ty.is_pointer() } else { self.data_type(ty.context()).is_none_or(|data| data == ty) }
    }
}

pub struct Signature {
    pub name: String,
    pub params: Vec<Parameter>,
    /// The end of the symbol, after the name.
    pub mangled_params: String,
}

impl Signature {
    /// Nothing unless the symbol could be a builtin's and the parameters are those that it promises.
    pub fn of(function: Function) -> Option<Signature> {
        let signature = Signature::parse(&function.name())?;
        let types = function.param_types();
        let agree =
            types.len() == signature.params.len() && signature.params.iter().zip(types).all(|(p, ty)| p.matches(ty));
        (agree && !function.value_type().is_variadic()).then_some(signature)
    }

    fn parse(symbol: &str) -> Option<Signature> {
        let (name, rest) = opencl::demangle(symbol)?;
        let (name, mangled_params) = (name.to_owned(), rest.to_owned());
        let mut reader = Reader { rest, substitutions: Vec::new() };
        let mut params = Vec::new();
        while !reader.rest.is_empty() {
            params.push(reader.parameter()?);
        }
        Some(Signature { name, params, mangled_params })
    }
}

struct Reader<'a> {
    rest: &'a str,
    /// The types so far that `S_`, `S0_` and so on refer to.
    substitutions: Vec<Parameter>,
}

impl<'a> Reader<'a> {
    fn eat(&mut self, prefix: &str) -> bool {
        self.rest.strip_prefix(prefix).map(|rest| self.rest = rest).is_some()
    }

    fn number(&mut self) -> Option<u32> {
        let digits;
        (digits, self.rest) = self.rest.split_at(self.rest.bytes().take_while(u8::is_ascii_digit).count());
        digits.parse().ok()
    }

    fn identifier(&mut self) -> Option<&'a str> {
        let identifier;
        (identifier, self.rest) = opencl::split_identifier(self.rest)?;
        Some(identifier)
    }

    fn parameter(&mut self) -> Option<Parameter> {
        if !self.eat("P") {
            return self.data();
        }
        let in_address_space = self.eat("U") && self.identifier().is_some();
        let is_qualified = in_address_space | self.eat("V") | self.eat("K");
        let pointee = self.data().filter(|pointee| !pointee.is_pointer)?;
        self.substitutions.extend(is_qualified.then_some(pointee));
        self.remember(Parameter { is_pointer: true, ..pointee })
    }

    fn data(&mut self) -> Option<Parameter> {
        if self.eat("S") {
            let index = self.number().map_or(0, |number| number as usize + 1);
            return self.eat("_").then(|| self.substitutions.get(index).copied())?;
        }
        if self.eat("Dv") {
            let lanes = self.number().filter(|lanes| matches!(lanes, 2 | 3 | 4 | 8 | 16) && self.eat("_"))?;
            let scalar = self.scalar()?;
            return self.remember(Parameter { scalar, lanes: Some(lanes), is_pointer: false });
        }
        Some(Parameter { scalar: self.scalar()?, lanes: None, is_pointer: false })
    }

    fn scalar(&mut self) -> Option<Scalar> {
        Scalar::ALL.into_iter().find(|code| self.eat(code)).map(Scalar)
    }

    fn remember(&mut self, parameter: Parameter) -> Option<Parameter> {
        self.substitutions.push(parameter);
        Some(parameter)
    }
}
