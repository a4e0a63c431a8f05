//! The parameters in an OpenCL builtin's mangled name, which alone tells `int` from `uint`.
//!
//! LLVM's demangler does the work. It turns `_Z6vload4mPU3AS1Kf` into `unsigned long` and `float const AS1*`.

use Element::*;

use crate::llvm::{Context, Function, Type};

/// What a parameter is, or is a vector of, or points to. Numbers have their width in bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Element {
    Signed(u32),
    Unsigned(u32),
    Real(u32),
    Event,
    Image,
    /// Another of OpenCL's own types, such as a sampler or a memory order.
    Opaque,
}

/// Each with its demangled and its mangled spelling.
const NUMBERS: &[(Element, &str, &str)] = &[
    (Signed(8), "char", "c"),
    (Signed(8), "signed char", "a"),
    (Signed(16), "short", "s"),
    (Signed(32), "int", "i"),
    (Signed(64), "long", "l"),
    (Unsigned(8), "unsigned char", "h"),
    (Unsigned(16), "unsigned short", "t"),
    (Unsigned(32), "unsigned int", "j"),
    (Unsigned(64), "unsigned long", "m"),
    (Real(16), "half", "Dh"),
    (Real(32), "float", "f"),
    (Real(64), "double", "d"),
];

impl Element {
    fn named(name: &str) -> Option<Element> {
        match name {
            "ocl_event" => Some(Event),
            _ if name.starts_with("ocl_image") => Some(Image),
            "ocl_sampler" | "memory_order" | "memory_scope" => Some(Opaque),
            _ => NUMBERS.iter().find(|(_, spelling, _)| *spelling == name).map(|&(element, ..)| element),
        }
    }

    /// Only of a number. The types of the others depend on the triple.
    pub fn ty(self, context: Context) -> Option<Type> {
        match self {
            Signed(bits) | Unsigned(bits) => Some(context.int(bits)),
            Real(16) => Some(context.f16()),
            Real(32) => Some(context.f32()),
            Real(_) => Some(context.f64()),
            Event | Image | Opaque => None,
        }
    }
}

/// A scalar or vector, or a pointer to one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Parameter {
    pub element: Element,
    pub lanes: Option<u32>,
    pub is_pointer: bool,
    /// Whether it points to something `const`.
    pub is_const: bool,
    /// Whether it points into address space 1.
    pub is_global: bool,
}

impl Parameter {
    /// `None` if one has a type that no builtin takes, or if the function does not take what its symbol promises.
    pub fn all_of(function: Function) -> Option<Vec<Parameter>> {
        let (texts, types) = (function.source_parameters(), function.param_types());
        if texts.len() != types.len() || function.value_type().is_variadic() {
            return None;
        }
        let parse = |(text, ty): (&String, Type)| Parameter::parse(text).filter(|it| !it.is_pointer || ty.is_pointer());
        texts.iter().zip(types).map(parse).collect()
    }

    fn parse(text: &str) -> Option<Parameter> {
        let is_pointer = text.ends_with('*');
        let (mut name, mut lanes, mut is_const, mut is_global) = (Vec::new(), None, false, false);
        for word in text.strip_suffix('*').unwrap_or(text).split(' ') {
            match word {
                "const" => is_const = true,
                "AS1" => is_global = true,
                _ if let Some(count) = word.strip_prefix("vector[") => {
                    lanes = Some(count.strip_suffix(']')?.parse().ok().filter(|n| matches!(n, 2 | 3 | 4 | 8 | 16))?);
                }
                // Other qualifiers. An address space is `AS3` or `CLlocal`, depending on the target.
                "volatile" | "restrict" | "_Atomic" => {}
                _ if (word.starts_with("AS") || word.starts_with("CL")) && !word.ends_with(['*', '&']) => {}
                _ => name.push(word),
            }
        }
        Some(Parameter { element: Element::named(&name.join(" "))?, lanes, is_pointer, is_const, is_global })
    }

    /// The type of the value, or of what is pointed to.
    pub fn data_type(self, context: Context) -> Option<Type> {
        self.element.ty(context).map(|scalar| self.lanes.map_or(scalar, |lanes| scalar.vector(lanes)))
    }

    pub fn is_passed_as(self, ty: Type) -> bool {
        self.is_pointer || self.data_type(ty.context()).is_none_or(|data| data == ty)
    }

    /// The mangling of one lane, with a pointer made private. Only numbers have one.
    pub fn lane_mangling(self) -> Option<String> {
        let (.., code) = NUMBERS.iter().find(|(element, ..)| *element == self.element)?;
        Some(format!("{}{code}", if self.is_pointer { "P" } else { "" }))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_what_builtins_take() {
        let pointer = Parameter::parse("unsigned char vector[4] const AS1*").unwrap();
        assert_eq!((pointer.element, pointer.lanes), (Unsigned(8), Some(4)));
        assert!(pointer.is_pointer && pointer.is_const && pointer.is_global);
        assert_eq!(Parameter::parse("int _Atomic volatile CLgeneric*").unwrap().element, Signed(32));
    }

    #[test]
    fn refuses_what_only_programs_take() {
        for text in ["Point", "ASide*", "float**", "float AS1* AS4*", "float AS1&", "long long", "float vector[5]"] {
            assert_eq!(Parameter::parse(text), None, "{text}");
        }
    }
}
