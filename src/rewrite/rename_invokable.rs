//! Gives a RenderScript invokable a second exported name: a function of that name, which calls it.

use crate::kernel::element::{Model, Symbolic};
use crate::kernel::journal;
use crate::llvm::{AttrIndex, Attributed, Builder, Error, Function, Result};

pub struct Rename {
    pub name: String,
    target: Function,
}

impl Rename {
    /// `None` if an earlier run did it.
    pub fn plan(model: &Model, name: &str, target: &str) -> Result<Option<Rename>> {
        let explain = |error: Error| error.context(format!("cannot export '{target}' as '{name}'"));
        let rename = Rename { name: name.to_owned(), target: find_invokable(model, target).map_err(explain)? };
        if model.journal.has(&rename.request()) {
            return Ok(None);
        }
        model.check_name_is_free(name).map_err(explain)?;
        Ok(Some(rename))
    }

    fn request(&self) -> String {
        format!("invoke {} = {}", self.name, self.target.name())
    }

    pub fn apply(self, model: &mut Model) {
        let target = self.target;
        let function = Symbolic::Named(self.name.clone()).define(target.value_type(), target);
        function.set_calling_convention(target.calling_convention());
        for place in (0..target.param_count()).map(AttrIndex::Param).chain([AttrIndex::Return]) {
            function.copy_attributes(place, target, place);
        }
        let builder = Builder::define(function);
        builder.ret(builder.call(target, &function.param_values()).value());
        journal::record(model.module, &self.request());
        model.script.get_or_insert_default().invokables.push(self.name);
    }
}

/// An invokable with parameters is listed as `.helper_NAME`, and answers to either name.
fn find_invokable(model: &Model, name: &str) -> Result<Function> {
    let listed = model.script.as_ref().map_or(&[][..], |script| &script.invokables);
    let symbol = [name.to_owned(), format!(".helper_{name}")].into_iter().find(|symbol| listed.contains(symbol));
    let symbol =
        symbol.ok_or_else(|| Error::new(format!("it is not an invokable; the script has [{}]", listed.join(", "))))?;
    let function = model.module.function(&symbol).ok_or_else(|| Error::new("the module has no such function"))?;
    if function.value_type().is_variadic() {
        return Err(Error::new("it is variadic").at(function.value()));
    }
    Ok(function)
}
