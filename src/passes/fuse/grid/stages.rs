//! The footprints of a plan's stages, under some facts.

use std::collections::{BTreeSet, HashSet};

use indexmap::IndexMap;

use super::binding::Binding;
use super::copies::Copies;
use super::facts::Facts;
use crate::analysis::footprint::algebra::Atoms;
use crate::analysis::footprint::{Footprint, Object, Span, Touch};
use crate::analysis::origin::AccessKind;
use crate::llvm::{Error, Location};

pub struct Stages<'a> {
    pub binding: &'a Binding<'a>,
    pub facts: &'a Facts<'a>,
    pub atoms: &'a Atoms,
    pub footprints: Vec<Footprint<'a>>,
    /// By any stage.
    pub written: HashSet<Object>,
    /// [`Copies::handle_readers`].
    pub handle_readers: &'a IndexMap<Option<Object>, BTreeSet<usize>>,
}

/// One touch of one stage.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Site {
    pub stage: usize,
    pub touch: usize,
}

impl<'a> Stages<'a> {
    pub fn trace(copies: &'a Copies, facts: &'a Facts, atoms: &'a Atoms) -> Self {
        let Copies { binding, stages, handle_readers } = copies;
        let touches = copies.effects().flat_map(|effects| &effects.touches);
        let written: HashSet<_> = touches.filter(|touch| touch.writes()).map(|touch| touch.object).collect();
        // The main loop should be the one that a temporary is in, or else one that writes.
        let interest = |touch: &Touch| 2 * u32::from(binding.is_temp(touch.object)) + u32::from(touch.writes());
        let trace = |(copy, effects)| Footprint::new(copy, effects, atoms, |each| !written.contains(&each), interest);
        let footprints = stages.iter().cloned().map(trace).collect();
        Stages { binding, facts, atoms, footprints, written, handle_readers }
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
