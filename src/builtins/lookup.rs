//! Finds a function's row in the table.
//!
//! The name is not enough. A program may overload `vload4` for a pointer that it writes through, and mangling does not
//! tell its function from the library's. So a row that lists effects counts only if the parameters fit them.

use std::cell::RefCell;
use std::collections::BTreeMap;

use super::signature::{Element, Parameter};
use super::table::{BuiltinKind, Effect, Provider, Row, TABLE, WORK_ITEM_FUNCTION};
use crate::llvm::{Call, Function};
use crate::target::opencl;
use crate::target::queries::{WorkItemFunction, is_standard};

/// The one pure function that RenderScript's headers do not declare overloadable, and its parameters if they did.
pub const UNMANGLED_IN_SCRIPTS: (&str, &str) = ("rsUnpackColor8888", "Dv4_h");

pub struct Builtin {
    pub kind: BuiltinKind,
    /// As in the source: `sin` for `_Z3sinf`.
    pub name: String,
    /// Of one of OpenCL's functions. Empty if they cannot be read, which only a row without effects allows.
    pub parameters: Vec<Parameter>,
    effects: Option<&'static [Effect]>,
}

impl Builtin {
    pub fn of(call: Call) -> Option<Builtin> {
        Builtin::declared_by(call.callee()?)
    }

    pub fn kind_of(call: Call) -> Option<BuiltinKind> {
        Builtin::of(call).map(|builtin| builtin.kind)
    }

    /// A function with a body is the program's own. So is a mangled one, such as `select`, outside OpenCL.
    pub fn declared_by(function: Function) -> Option<Builtin> {
        if function.is_defined() || (is_mangled(function) && !opencl::is_language_of(function.module())) {
            return None;
        }
        Builtin::spelled_like(function)
    }

    /// The builtin with this symbol and type, even if a library's body for it has been linked in.
    pub fn spelled_like(function: Function) -> Option<Builtin> {
        if function.is_intrinsic() {
            Builtin::find(Provider::Llvm, function.name(), function)
        } else if is_mangled(function) {
            Builtin::find(Provider::OpenCl, global_name(function)?, function)
        } else {
            Builtin::find(Provider::C, function.name(), function)
        }
    }

    /// A function of RenderScript's runtime. Ask only about a module that is a script.
    pub fn in_script(function: Function) -> Option<Builtin> {
        let name =
            global_name(function).or_else(|| Some(function.name()).filter(|name| name == UNMANGLED_IN_SCRIPTS.0));
        Builtin::find(Provider::Script, name.filter(|_| !function.is_defined())?, function)
    }

    fn find(provider: Provider, name: String, function: Function) -> Option<Builtin> {
        let parameters = if provider == Provider::OpenCl { Parameter::all_of(function) } else { None };
        let fits = |row: &Row| match (row.effects, &parameters) {
            (None, _) => true,
            (Some(effects), Some(parameters)) => fits_mangled(effects, parameters),
            (Some(effects), None) => provider != Provider::OpenCl && fits_types(row.kind, effects, function),
        };
        let row = if provider == Provider::OpenCl && WorkItemFunction::named_by(function).is_some() {
            &WORK_ITEM_FUNCTION
        } else {
            rows_named(&name).into_iter().find(|row| row.provider == provider && fits(row))?
        };
        Some(Builtin { kind: row.kind, name, parameters: parameters.unwrap_or_default(), effects: row.effects })
    }

    /// Whether the table says all that it does to memory. Otherwise only the attributes of a call do.
    pub fn has_known_effects(&self) -> bool {
        self.effects.is_some()
    }

    pub fn effect_on(&self, argument: usize) -> Option<Effect> {
        self.effects.map(|effects| effect_on(effects, argument))
    }
}

/// Whether a call only waits for the whole work-group, in any target's spelling. A library may have supplied its body.
pub fn is_barrier(call: Call) -> bool {
    let Some(callee) = call.callee().filter(|&callee| is_standard(callee)) else { return false };
    // NVPTX numbers its barriers, and threads that name different ones do not meet.
    let is_one_barrier = !callee.is_intrinsic() || call.args().iter().all(|number| number.is_constant());
    is_one_barrier && Builtin::spelled_like(callee).is_some_and(|builtin| builtin.kind == BuiltinKind::Barrier)
}

/// Whether it starts an asynchronous copy or waits for one.
pub fn is_group_copy(function: Function) -> bool {
    Builtin::spelled_like(function)
        .is_some_and(|it| matches!(it.kind, BuiltinKind::AsyncCopy | BuiltinKind::WaitForCopies))
}

/// Passes ask about every call, and matching a name against all patterns is slow, so each name is matched once.
fn rows_named(name: &str) -> Vec<&'static Row> {
    thread_local!(static MATCHED: RefCell<BTreeMap<String, Vec<&'static Row>>> = RefCell::default());
    let search = || TABLE.iter().filter(|row| row.has_name(name)).collect();
    MATCHED.with_borrow_mut(|matched| matched.entry(name.to_owned()).or_insert_with(search).clone())
}

fn is_mangled(function: Function) -> bool {
    function.name().starts_with("_Z")
}

/// The name of a mangled function that is not `static`, not a template, and in no class or namespace.
fn global_name(function: Function) -> Option<String> {
    let name = function.source_name();
    function.name().starts_with(&format!("_Z{}{name}", name.len())).then_some(name)
}

fn effect_on(effects: &[Effect], argument: usize) -> Effect {
    effects.get(argument).copied().unwrap_or(Effect::Number)
}

fn fits_mangled(effects: &[Effect], parameters: &[Parameter]) -> bool {
    let fits = |(index, parameter): (usize, &Parameter)| match effect_on(effects, index) {
        Effect::Number => !parameter.is_pointer,
        Effect::Handle => !parameter.is_pointer && parameter.element == Element::Image,
        Effect::Events => parameter.is_pointer && parameter.element == Element::Event,
        Effect::Reads | Effect::Caches => parameter.is_pointer && parameter.is_const,
        _ => parameter.is_pointer,
    };
    parameters.len() >= effects.len() && parameters.iter().enumerate().all(fits)
}

fn fits_types(kind: BuiltinKind, effects: &[Effect], function: Function) -> bool {
    let types = function.param_types();
    // Without an operand or without a result, a vendor's function must be there for some other effect.
    if kind == BuiltinKind::Math && effects.is_empty() && (types.is_empty() || function.return_type().is_void()) {
        return false;
    }
    let is_pointer = |index| effect_on(effects, index) != Effect::Number;
    types.len() >= effects.len() && types.iter().enumerate().all(|(index, ty)| ty.is_pointer() == is_pointer(index))
}
