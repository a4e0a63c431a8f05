//! Links one further file into the module. If both are scripts, each must go on meaning what it meant alone.
//!
//! Android loads each script as a library of its own, so two scripts share no variable or function, whatever the names.
//!
//! ```text
//! a:       @gain, @blur in slot 1, @init        b: @gain, @blur in slot 1, @init, rsForEach(slot 1)
//! linked:  @gain, @blur in slot 1, @init.2         @gain.1, @blur.1 in slot 2, @init.1, rsForEach(slot 2)
//!          @init calls @init.2 and then @init.1
//! ```

use super::renames::{self, Renames};
use crate::kernel::element::script::{INFO_SYMBOL, runtime};
use crate::kernel::element::{Script, Symbolic};
use crate::llvm::{Builder, Error, Function, IntPredicate, Linkage, Module, OwnedModule, Result, Symbol};
use crate::rewrite::arm_layout;
use crate::target::cpu::Cpu;

/// Returns what had to be renamed in `source`. A failure may leave the module half linked.
pub fn link(module: Module, source: OwnedModule) -> Result<Renames> {
    fit_target(*source, module)?;
    let (mut script, mut added) = (Script::read(module)?, Script::read(*source)?);
    let mut renamed = Renames::new();
    if let Some(added) = &mut added {
        // It describes that script alone.
        if let Some(info) = source.global(INFO_SYMBOL).filter(|info| !info.is_referenced()) {
            info.erase();
        }
        renamed = renames::keep_apart(*source, added, module, script.as_ref());
        renames::hide_own_overloads(*source, added, module);
    }
    if let Some(script) = &mut script {
        renames::hide_own_overloads(module, script, *source);
        renames::give_way(module, script, *source);
    }

    // The linker drops an internal symbol that only metadata names, as an accumulator may be.
    let mut hidden = added.as_ref().map(Script::symbol_names).unwrap_or_default();
    hidden.retain(|name| source.symbol(name).is_some_and(Symbol::is_local));
    for symbol in hidden.iter().filter_map(|name| source.symbol(name)) {
        symbol.set_linkage(Linkage::External);
    }

    match (&mut script, added) {
        (Some(script), Some(added)) => renumber_launches(*source, &script.merge(added))?,
        (None, added) => script = added,
        (Some(_), None) => {}
    }
    Script::erase(*source);
    module.link(source).map_err(|problem| Error::new(format!("{problem}; rename that symbol in one of the files")))?;
    for symbol in hidden.iter().filter_map(|name| module.symbol(name)) {
        symbol.internalize();
    }

    if let Some(script) = &mut script {
        for hook in runtime::HOOKS {
            if let Some(second) = renamed.get(hook).and_then(|name| module.function(name)) {
                call_both(hook, second, script)?;
            }
        }
        script.write(module);
    }
    Ok(renamed)
}

/// A script and its library are always compiled for Arm, and a host that retargets its input leaves them so.
fn fit_target(source: Module, module: Module) -> Result<()> {
    let architecture = |module: Module| module.triple().split('-').next().unwrap_or_default().to_owned();
    let (ours, theirs) = (architecture(module), architecture(source));
    let can_retarget = (Script::is_in(module) || Script::is_in(source))
        && matches!(
            (Cpu::of(source), Cpu::of(module)),
            (Cpu::Arm, Cpu::Arm | Cpu::X86) | (Cpu::AArch64, Cpu::AArch64 | Cpu::X86_64)
        );
    if ours != theirs && !ours.is_empty() && !theirs.is_empty() && !can_retarget {
        let message = format!("it is for {theirs}, but the input is for {ours}; compile both for one target");
        return Err(Error::new(message));
    }
    if Cpu::of(module) == Cpu::X86 {
        arm_layout::fit_source(source, module)?;
    }
    if can_retarget {
        source.set_triple(&module.triple());
        source.set_data_layout_text(&module.data_layout_text());
    }
    Ok(())
}

/// Makes each `rsForEach` launch the kernel that it did. `slots` has the new slot for each old one.
fn renumber_launches(source: Module, slots: &[usize]) -> Result<()> {
    let moves: Vec<_> = slots.iter().copied().enumerate().filter(|(old, new)| old != new).collect();
    if moves.is_empty() {
        return Ok(());
    }
    for edge in runtime::launchers(source).flat_map(|launcher| launcher.uses()) {
        let call = edge.user.as_call().filter(|_| edge.is_callee());
        let Some(call) =
            call.filter(|call| call.args().first().is_some_and(|slot| slot.ty() == source.context().i32()))
        else {
            let message = "the slots of its kernels change, but one use of rsForEach is no plain call with a slot; \
                               make this script the input instead";
            return Err(Error::new(message));
        };
        // For a constant slot, all of this folds. The optimiser makes others, when it merges two launches.
        let (builder, given) = (Builder::before(call.inst()), call.arg(0));
        let mut slot = given;
        for &(old, new) in &moves {
            let is_old = builder.icmp(IntPredicate::EQ, given, builder.i32(old as u32));
            slot = builder.select(is_old, builder.i32(new as u32), slot);
        }
        call.set_arg(0, slot);
    }
    Ok(())
}

/// Defines `hook` anew, to call the module's function of that name and then `second`. A script that calls its own
/// `init` still gets just that.
fn call_both(hook: &str, second: Function, script: &mut Script) -> Result<()> {
    let module = second.module();
    let signature = module.context().void().function(&[]);
    let first = module.function(hook).filter(|first| [first, &second].iter().all(|it| it.value_type() == signature));
    let Some(first) = first else {
        return Err(Error::new(format!("both scripts define '{hook}', which must be a function of type {signature}")));
    };
    renames::step_aside(module, script, hook, &[module]);
    let builder = Builder::define(Symbolic::Named(hook.to_owned()).define(signature, first));
    for part in [first, second] {
        builder.call(part, &[]);
        if !script.invokables.contains(&part.name()) {
            part.internalize();
        }
    }
    builder.ret_void();
    Ok(())
}
