//! The layout as text for a person.

use std::fmt::{self, Display, Formatter};

use crate::analysis::layout::{Arena, ArgumentLayout, Binding, KernelLayout, Layout, Placement, SOFTWARE, Source};
use crate::kernel::grid::{ArgumentKind, ImageAccess, Space};
use crate::llvm::Global;
use crate::target::limits::Resource;

pub struct Table<'a>(pub &'a Layout);

impl Display for Table<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let Table(layout) = self;
        let count = layout.kernels.len();
        writeln!(
            f,
            "Layout under profile {}: {count} kernel{}",
            layout.profile.name,
            if count == 1 { "" } else { "s" }
        )?;
        for kernel in layout.kernels.values() {
            write_kernel(f, kernel)?;
        }
        match layout.check_module() {
            Ok(()) => Ok(()),
            Err(error) => writeln!(f, "\nOVER: {}", error.message),
        }
    }
}

fn write_kernel(f: &mut Formatter<'_>, layout: &KernelLayout) -> fmt::Result {
    let function = layout.kernel.function;
    let place = function.location().map(|location| format!(" at {location}")).unwrap_or_default();
    writeln!(f, "\nkernel {}{place}", function.source_name().escape_debug())?;
    if function.source_name() != function.name() {
        writeln!(f, "  has the symbol {}", function.name().escape_debug())?;
    }
    for note in notes(layout) {
        writeln!(f, "  {note}")?;
    }
    write_rows(
        f,
        ["resource", ">used", ">limit", ">"],
        Resource::ALL.into_iter().filter_map(|it| demand_row(layout, it)),
    )?;
    write_rows(f, ["local array", ">offset", ">size", ">align", "in", "source"], array_rows(&layout.local))?;
    write_rows(f, ["region array", ">offset", ">size", ">align", "in", "source"], array_rows(&layout.region))?;
    write_rows(f, ["constant", ">offset", ">size", "in", "source"], layout.constants.entries.iter().map(constant_row))?;
    write_rows(f, ["argument", ">offset", ">size", "kind", "access"], layout.arguments.iter().map(argument_row))
}

fn notes(layout: &KernelLayout) -> Vec<String> {
    let size = |what, size: Option<[u32; 3]>| size.map(|[x, y, z]| format!("requires {what} of {x} x {y} x {z}"));
    let list = |lead, items: Vec<String>| (!items.is_empty()).then(|| format!("{lead} {}", items.join(", ")));
    let reach = &layout.reach;
    let notes = [
        size("groups", layout.kernel.required_group_size),
        size("regions", layout.kernel.amdil.region_size),
        layout.kernarg_segment().map(|segment| format!("takes a kernarg segment of {} bytes", segment.size)),
        list("stores single bytes to:", reach.byte_stores.iter().map(Space::to_string).collect()),
        reach.calls_indirectly.then(|| "calls through a pointer, so the figures are upper bounds".into()),
        list("not counted, since defined elsewhere:", reach.external.iter().map(|it| it.source_name()).collect()),
    ];
    notes.into_iter().flatten().collect()
}

fn demand_row(layout: &KernelLayout, resource: Resource) -> Option<[String; 4]> {
    let (used, limit) = (layout.demand(resource), layout.limits.get(resource));
    let is_basic = matches!(resource, Resource::LocalBytes | Resource::ConstantBytes | Resource::ArgumentBytes);
    let verdict = match limit {
        _ if layout.exceeded(resource).is_some() => "OVER".to_owned(),
        Some(limit @ 1..) => format!("{}%", (u128::from(used) * 100).div_ceil(limit.into())),
        _ => String::new(),
    };
    let limit = limit.map_or("none".to_owned(), |limit| limit.to_string());
    (is_basic || used > 0).then(|| [resource.option().to_owned(), used.to_string(), limit, verdict])
}

fn source_of(variable: Global) -> String {
    variable.location().map(|location| location.to_string()).unwrap_or_default()
}

fn array_rows(arena: &Arena) -> impl Iterator<Item = [String; 6]> {
    let fixed = arena.arrays.iter().map(|array| {
        let memory = if array.placement == Placement::Software { "software" } else { "hardware" };
        let [offset, size, align] = [array.offset, array.shape.size, array.shape.align].map(|it| it.to_string());
        [array.variable.source_name(), offset, size, align, memory.into(), source_of(array.variable)]
    });
    let (offset, align) = arena.dynamic_start().unwrap_or_default();
    fixed.chain(arena.dynamic.iter().map(move |&array| {
        [
            array.source_name(),
            offset.to_string(),
            "dynamic".into(),
            align.to_string(),
            "hardware".into(),
            source_of(array),
        ]
    }))
}

fn constant_row(binding: &Binding) -> [String; 5] {
    let (name, source) = match &binding.source {
        Source::Argument { name, index } => {
            (name.clone().unwrap_or_default(), index.map_or("argument".into(), |index| format!("argument {index}")))
        }
        Source::Variable { variable, .. } => (variable.source_name(), source_of(*variable)),
    };
    let (offset, memory) = match binding.slot {
        Some(slot) if slot.buffer == SOFTWARE => (slot.offset.to_string(), "software".into()),
        Some(slot) => (slot.offset.to_string(), format!("cb{}", slot.buffer)),
        None => ("-".into(), "symbol".into()),
    };
    [name, offset, binding.size.to_string(), memory, source]
}

fn argument_row(ArgumentLayout { argument, offset, shape, usage }: &ArgumentLayout) -> [String; 5] {
    let label = format!("{} {}", argument.param.index(), argument.name.as_deref().unwrap_or_default());
    let kind = match argument.kind {
        ArgumentKind::Buffer(space) => format!("{space} buffer"),
        _ => argument.kind_name(),
    };
    let flags = match (argument.kind, usage) {
        (ArgumentKind::Image(access), _) => {
            [access != ImageAccess::WriteOnly, access != ImageAccess::ReadOnly, false, false]
        }
        (_, Some(usage)) => [usage.read, usage.written, usage.atomic, usage.escapes],
        _ => [false; 4],
    };
    let words =
        ["read", "written", "atomic", "escapes"].into_iter().zip(flags).filter_map(|(word, set)| set.then_some(word));
    [label, offset.to_string(), shape.size.to_string(), kind, words.collect::<Vec<_>>().join(", ")]
}

/// Writes nothing if there are no rows. A title that starts with `>` aligns its column to the right.
fn write_rows<const N: usize>(
    f: &mut Formatter<'_>,
    titles: [&str; N],
    rows: impl Iterator<Item = [String; N]>,
) -> fmt::Result {
    let header = titles.map(|title| title.trim_start_matches('>').to_owned());
    let rows: Vec<_> =
        [header].into_iter().chain(rows.map(|row| row.map(|cell| cell.escape_debug().to_string()))).collect();
    if rows.len() == 1 {
        return Ok(());
    }
    // The formatter cannot pad to any width, and one very long name should not move every row.
    let width = |column: usize| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0).min(60);
    let widths: [usize; N] = std::array::from_fn(width);
    writeln!(f)?;
    for row in &rows {
        let pad = |column: usize| {
            let (cell, width) = (&row[column], widths[column]);
            if titles[column].starts_with('>') { format!("{cell:>width$}") } else { format!("{cell:width$}") }
        };
        writeln!(f, "  {}", std::array::from_fn::<_, N, _>(pad).join("  ").trim_end())?;
    }
    Ok(())
}
