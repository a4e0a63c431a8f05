//! Private copies of a plan's stages. Their parameters are numbered as the plan's names, so footprints are comparable.

use std::collections::{BTreeSet, HashSet};

use indexmap::{IndexMap, IndexSet};

use super::binding::{Actual, Binding};
use super::normal_form::simplify;
use super::{handles, rounding};
use crate::analysis::footprint::algebra::Atoms;
use crate::analysis::footprint::{Effects, Footprint, Object, Span, Touch};
use crate::analysis::inlined_size;
use crate::analysis::origin::AccessKind;
use crate::llvm::{Attr, Builder, Error, Function, Linkage, Location, Optimizer, Result};

pub struct Stages<'a> {
    pub binding: &'a Binding<'a>,
    pub atoms: &'a Atoms,
    pub footprints: Vec<Footprint<'a>>,
    /// By any stage.
    pub written: HashSet<Object>,
    /// For each holder of textures, surfaces or images, the stages that read through it.
    pub handle_readers: IndexMap<Option<Object>, BTreeSet<usize>>,
    /// Those in which the launch may have more than one work-item.
    pub dimensions: [bool; 3],
}

/// One touch of one stage.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Site {
    pub stage: usize,
    pub touch: usize,
}

impl<'a> Stages<'a> {
    /// The copies' blocks will be moved into `kernel`.
    pub fn prepare(binding: &'a Binding, kernel: Function, atoms: &'a Atoms, optimizer: &Optimizer) -> Result<Self> {
        let (mut copies, mut handle_readers) = (Vec::new(), IndexMap::<_, BTreeSet<_>>::new());
        for (index, stage) in binding.stages.iter().enumerate() {
            let explain = |error: Error| error.context(format!("in {}", binding.stage_name(index)));
            inlined_size::check(stage.kernel.function).map_err(explain)?;
            let standalone = rounding::standalone_copy(binding, index, optimizer);
            let (copy, names) = bound_copy(binding, index, standalone.unwrap_or(stage.kernel.function), kernel);
            simplify(copy, optimizer);
            if let Some(inlined) = standalone.filter(|function| !function.is_used()) {
                inlined.erase();
            }
            let mut effects = Effects::of(copy, names).map_err(explain)?;
            for holder in handles::add_reads(&binding.views, copy, &mut effects) {
                handle_readers.entry(holder).or_default().insert(index);
            }
            copies.push((copy, effects));
        }
        let touches = copies.iter().flat_map(|(_, effects)| &effects.touches);
        let written: HashSet<_> = touches.filter(|touch| touch.writes()).map(|touch| touch.object).collect();
        let dimensions = [0, 1, 2].map(|dimension| {
            let is_required = binding.required_group_size.is_some_and(|size| size[dimension] > 1);
            dimension == 0 || is_required || copies.iter().any(|(_, effects)| effects.dimensions()[dimension])
        });
        // The main loop should be the one that a temporary is in, or else one that writes.
        let interest = |touch: &Touch| 2 * u32::from(binding.is_temp(touch.object)) + u32::from(touch.writes());
        let trace = |(copy, effects)| Footprint::new(copy, effects, atoms, |each| !written.contains(&each), interest);
        let footprints = copies.into_iter().map(trace).collect();
        Ok(Stages { binding, atoms, footprints, written, handle_readers, dimensions })
    }

    /// In the order of the stages.
    pub fn sites(&self) -> impl Iterator<Item = Site> {
        let counts = self.footprints.iter().map(|footprint| footprint.effects.touches.len()).enumerate();
        counts.flat_map(|(stage, count)| (0..count).map(move |touch| Site { stage, touch }))
    }

    pub fn touch(&self, site: Site) -> &Touch {
        &self.footprints[site.stage].effects.touches[site.touch]
    }

    pub fn span(&self, site: Site) -> Option<&Span<'a>> {
        self.footprints[site.stage].span(site.touch)
    }

    pub fn object_name(&self, object: Object) -> String {
        match object {
            Object::Argument(index) => self.binding.names[index].text.clone(),
            Object::Variable(global) => global.source_name(),
            Object::DynamicLocal => "dynamic shared memory".into(),
        }
    }

    /// An error that lists accesses, each with its place in the source and the bytes that it touches.
    pub fn refusal(&self, problem: &str, sites: &[Site], way_out: &str) -> Error {
        let location = |&site: &Site| self.touch(site).inst.location();
        let mut lines = vec![problem.to_owned()];
        for site in sites {
            let place = location(site).map_or(String::new(), |location| format!("{location}: "));
            lines.push(format!("  {place}{}", self.describe(*site)));
            lines.extend(location(site).as_ref().and_then(source_line).map(|text| format!("      {text}")));
        }
        lines.push(format!("  {way_out}"));
        if sites.iter().any(|site| location(site).is_none()) {
            lines.push("  (compile with -gline-tables-only or -g to see source lines)".into());
        }
        let last = sites.last().expect("an access to show");
        let kernel = self.binding.stages[last.stage].kernel.function;
        Error::new(lines.join("\n")).located(location(last)).at(kernel.value())
    }

    pub fn describe(&self, site: Site) -> String {
        let touch = self.touch(site);
        let verb = match touch.kind {
            AccessKind::Read => "reads",
            AccessKind::Write => "writes",
            AccessKind::Update if touch.inst.is_volatile() => "has a volatile access to",
            AccessKind::Update => "atomically accesses",
        };
        let (stage, object) = (self.binding.stage_name(site.stage), self.object_name(touch.object));
        match self.span(site) {
            Some(Span { offset, size, .. }) => {
                format!("{stage} {verb} {size} bytes of '{object}' at byte {}", self.atoms.spell(offset))
            }
            None if self.footprints[site.stage].effects.handle_reads.iter().any(|read| read.0 == touch.inst) => {
                format!("{stage} {verb} '{object}' through a texture, surface or image")
            }
            None => format!("{stage} {verb} a part of '{object}' whose extent is not known"),
        }
    }
}

fn source_line(location: &Location) -> Option<String> {
    let path = Some(std::path::Path::new(&location.directory).join(&location.file)).filter(|path| path.is_file())?;
    let text = std::fs::read_to_string(path).ok()?;
    Some(text.lines().nth(location.line as usize - 1)?.trim().to_owned())
}

/// A function that calls a stage's `body` with the plan's arguments, and the name that each of its parameters stands for.
fn bound_copy(binding: &Binding, position: usize, body: Function, kernel: Function) -> (Function, Vec<usize>) {
    let stage = &binding.stages[position];
    let (context, original) = (kernel.context(), stage.kernel.function);
    let name_of = |actual: &Actual| if let Actual::Name(index) = *actual { Some(index) } else { None };
    let names: IndexSet<_> = stage.arguments.iter().filter_map(name_of).collect();
    let types: Vec<_> = names.iter().map(|&index| binding.names[index].first.param.ty()).collect();
    let copy = binding.module.add_function("", context.void().function(&types), Linkage::Internal);
    copy.compile_like(original);
    copy.add_flag(Attr::Convergent);
    copy.borrow_scope_of(kernel);
    for (param, _) in copy.params().zip(&names).filter(|&(_, &index)| binding.names[index].is_temp) {
        // For kernels that test whether an optional buffer was given.
        param.add_flag(Attr::NonNull);
        param.add_flag(Attr::NoUndef);
    }
    let value = |actual: &Actual| match *actual {
        Actual::Name(index) => copy.param(names.get_index_of(&index).expect("one of its names")).value(),
        Actual::Constant(constant) => constant,
    };
    let builder = Builder::define(copy);
    let argument = |(index, actual)| rounding::hide_argument(&builder, binding, position, index, value(actual));
    builder.call(body, &stage.arguments.iter().enumerate().map(argument).collect::<Vec<_>>());
    builder.ret_void();
    (copy, Vec::from_iter(names))
}
