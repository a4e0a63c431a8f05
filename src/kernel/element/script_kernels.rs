//! Turns a script's lists into kernels, checking each function against its signature.
//!
//! An entry whose function is absent yields no kernel: that is the dummy `root`, or one that optimisation removed.

use super::kernel::{Combiner, Kernel, MAX_INPUTS, Origin, Reduction, Yield};
use super::passing::{Element, OVER_ALIGNED, Size};
use super::script::{ForEach, Reduce, Script, Signature};
use super::split::Split;
use super::symbolic::Symbolic;
use crate::llvm::{Attr, Attributed, Error, Function, Module, Param, Result, Type, TypeKind};

/// Marks a combiner that `kerf-combiner` derived, as opposed to one that calls the accumulator.
pub const DERIVED_ATTRIBUTE: Attr = Attr::Named("kerf-derived");

/// A RenderScript kernel from before by-value kernels: it gets pointers into the buffers.
pub struct OldStyleKernel {
    pub function: Function,
    pub signature: Signature,
}

/// The kernels that take elements by value and then the reductions; and the old-style kernels, which take pointers.
pub(super) fn kernels(script: &Script, module: Module) -> Result<(Vec<Kernel>, Vec<OldStyleKernel>)> {
    let (mut kernels, mut old_kernels) = (Vec::new(), Vec::new());
    for entry in &script.kernels {
        let Some(function) = module.function(&entry.name) else { continue };
        let explain = about("kernel", &entry.name, function);
        if entry.signature.has(Signature::BY_VALUE) {
            kernels.push(by_value(entry, function).map_err(explain)?);
        } else if function.return_type().is_void() {
            // Anything else is the `root` of a graphics script.
            let signature = if entry.signature.0 == 0 { script.kernels[0].signature } else { entry.signature };
            old_kernels.push(old_style(function, signature).map_err(explain)?);
        }
    }
    for entry in &script.reductions {
        let Some(function) = module.function(&entry.accumulator) else { continue };
        kernels.push(reduction(entry, function).map_err(about("reduction", &entry.name, function))?);
    }
    Ok((kernels, old_kernels))
}

/// The functions of the simple reductions.
pub(super) fn folds(script: &Script, module: Module) -> Result<Vec<Function>> {
    let folds: Vec<_> = script.simple_reductions.iter().filter_map(|name| module.function(name)).collect();
    for &fold in &folds {
        let ty = fold.return_type();
        if !is_element_type(ty) || fold.value_type() != ty.function(&[ty, ty]) {
            return Err(about("simple reduction", &fold.name(), fold)("its type must be T(T, T)".into()));
        }
    }
    Ok(folds)
}

/// Turns what is wrong with a function into an error that names it.
fn about(kind: &str, name: &str, function: Function) -> impl Fn(String) -> Error {
    move |problem| Error::new(format!("{kind} '{name}': {problem}")).at(function.value())
}

/// A value, or what is wrong.
type Checked<T> = std::result::Result<T, String>;

fn is_element_type(ty: Type) -> bool {
    ty.is_sized() && !matches!(ty.kind(), TypeKind::Target | TypeKind::Other)
}

fn check_bits(signature: Signature, allowed: u32) -> Checked<()> {
    match signature.0 & !(allowed | Signature::SPECIALS) {
        0 => Ok(()),
        extra => Err(format!("its signature {} has bits that it may not have ({extra})", signature.0)),
    }
}

fn mismatch(function: Function, signature: Signature) -> String {
    format!("its type {} does not match its signature {}", function.value_type(), signature.0)
}

/// The parameters between a leading pointer, if there is one, and the special ones.
fn input_params(function: Function, signature: Signature, has_pointer: bool) -> Checked<Vec<Param>> {
    let (types, specials) = (function.param_types(), signature.specials().types(function.context()));
    let leading = Vec::from_iter(has_pointer.then(|| function.context().ptr()));
    let inputs = types.strip_prefix(&leading[..]).and_then(|rest| rest.strip_suffix(&specials[..]));
    let is_input = |ty: &Type| is_element_type(*ty) && ty.address_space().is_none_or(|space| space == 0);
    let fits = |inputs: &[Type]| inputs.is_empty() != signature.has(Signature::IN) && inputs.iter().all(is_input);
    match inputs {
        Some(inputs) if fits(inputs) && !function.value_type().is_variadic() => {
            Ok(function.params().skip(leading.len()).take(inputs.len()).collect())
        }
        _ => Err(mismatch(function, signature)),
    }
}

fn within_limits(kernel: Kernel) -> Checked<Kernel> {
    if kernel.inputs.len() > MAX_INPUTS {
        return Err(format!("it has {} inputs, and the limit is {MAX_INPUTS}", kernel.inputs.len()));
    }
    kernel.check_sizes()?;
    Ok(kernel)
}

fn by_value(entry: &ForEach, function: Function) -> Checked<Kernel> {
    let signature = entry.signature;
    check_bits(signature, Signature::IN | Signature::OUT | Signature::BY_VALUE)?;
    let (has_output, returned) = (signature.has(Signature::OUT), function.return_type());
    let inputs = Element::of_params(&input_params(function, signature, has_output && returned.is_void())?);
    let yields = match has_output {
        false => Yield::Nothing,
        true if returned.is_void() => Yield::Element(Element::of_param(function.param(0))),
        true if is_element_type(returned) => Yield::Element(Element::of_return(function)),
        true => return Err(mismatch(function, signature)),
    };
    let (name, specials) = (entry.name.clone(), signature.specials());
    within_limits(Kernel { name, function, inputs, specials, yields, origin: Origin::Script })
}

fn old_style(function: Function, signature: Signature) -> Checked<OldStyleKernel> {
    let buffers = [Signature::IN, Signature::OUT, Signature::USER];
    check_bits(signature, buffers.iter().sum())?;
    let context = function.context();
    let mut params = vec![context.ptr(); buffers.iter().filter(|&&bit| signature.has(bit)).count()];
    params.extend(signature.specials().types(context));
    if function.value_type() != context.void().function(&params) {
        return Err(mismatch(function, signature));
    }
    Ok(OldStyleKernel { function, signature })
}

fn reduction(entry: &Reduce, function: Function) -> Checked<Kernel> {
    let (module, signature, size) = (function.module(), entry.signature, u64::from(entry.size));
    check_bits(signature, Signature::IN)?;
    if !function.return_type().is_void() || size == 0 {
        return Err("an accumulator takes data of at least one byte, and returns void".into());
    }
    let params = input_params(function, signature, true)?;
    let mut inputs = Element::of_params(&params);
    let is_derived = module.function(&entry.combiner_name()).is_some_and(|it| it.has(DERIVED_ATTRIBUTE));
    if entry.combiner.is_none() && !is_derived {
        // The one input has the type of the data, which settles what the parameters leave open.
        if let [first, second] = params[..]
            && let Some(whole) = Element::of_halves(first, second).filter(|it| it.size.may_equal(Size::Exact(size)))
        {
            inputs = vec![whole];
        }
        if let [input] = &mut inputs[..]
            && input.size.may_equal(Size::Exact(size))
        {
            input.size = Size::Exact(size);
        }
    }

    let context = module.context();
    let helper = |role: &str, name: &str, pointers: usize| {
        let expected = context.void().function(&vec![context.ptr(); pointers]);
        match module.function(name) {
            Some(function) if function.value_type() == expected => Ok(function),
            Some(_) => Err(format!("its {role} '{name}' must be {expected}")),
            None => Err(format!("its {role} '{name}' is not in the module")),
        }
    };
    // A fused reduction names its last stage's combiner, even one that is still to be synthesised.
    let combiner = match &entry.combiner {
        Some(name) if module.symbol(name).is_some() || !name.ends_with(".combiner") => {
            Combiner::Defined(helper("combiner", name, 2)?)
        }
        Some(_) => Combiner::Borrowed,
        None => {
            let wanted = Symbolic::Named(entry.combiner_name());
            let made = wanted.find(module, Reduction::combiner_type(context)).ok().flatten();
            made.map_or(Combiner::Wanted(wanted), Combiner::Defined)
        }
    };
    let reduction = Reduction {
        size,
        align: 4 * OVER_ALIGNED,
        initializer: entry.initializer.as_ref().map(|name| helper("initializer", name, 1)).transpose()?,
        combiner,
        outconverter: entry.outconverter.as_ref().map(|name| helper("outconverter", name, 2)).transpose()?,
        split: Split::Freely,
    };
    let (name, specials, yields) = (entry.name.clone(), signature.specials(), Yield::Accumulator(reduction));
    within_limits(Kernel { name, function, inputs, specials, yields, origin: Origin::Script })
}

/// Lists a fused kernel in the script. A fused reduction takes over the helpers of its `last` stage.
pub(super) fn add_fused(script: &mut Script, fused: &Kernel, last: &Kernel) {
    let name = fused.name.clone();
    let input = if fused.inputs.is_empty() { 0 } else { Signature::IN };
    if last.reduction().is_none() {
        let output = if fused.output().is_some() { Signature::OUT } else { 0 };
        let signature = Signature::new(input | output | Signature::BY_VALUE, fused.specials);
        return script.add_kernel(ForEach { name, signature });
    }
    let last = script.reductions.iter().find(|entry| entry.name == last.name).expect("the stage is in the script");
    script.reductions.push(Reduce {
        accumulator: name.clone(),
        name,
        signature: Signature::new(input, fused.specials),
        combiner: Some(last.combiner_name()),
        ..last.clone()
    });
}
