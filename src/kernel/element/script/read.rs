//! Reads a [`Script`], in every spelling that RenderScript's front end has used.

use super::*;
use crate::llvm::{Error, Metadata, Module, Result};

/// One operand of a named list.
struct ListEntry {
    list: &'static str,
    slot: usize,
    fields: Vec<Metadata>,
}

fn entries(module: Module, list: &'static str) -> impl Iterator<Item = ListEntry> {
    let nodes = module.named_metadata(list).into_iter().enumerate();
    nodes.map(move |(slot, node)| ListEntry { list, slot, fields: node.as_tuple().unwrap_or_default() })
}

fn read_all<T>(module: Module, list: &'static str, read: impl Fn(&ListEntry) -> Result<T>) -> Result<Vec<T>> {
    entries(module, list).map(|entry| read(&entry)).collect()
}

fn read_first<T>(module: Module, list: &'static str, read: impl Fn(&ListEntry) -> Result<T>) -> Result<Option<T>> {
    entries(module, list).next().map(|entry| read(&entry)).transpose()
}

impl ListEntry {
    fn malformed(&self, problem: &str) -> Error {
        Error::new(format!("entry {} of {} is malformed: {problem}", self.slot, self.list))
    }

    fn text(&self, field: usize) -> Result<String> {
        let text = self.fields.get(field).and_then(|field| field.as_string());
        text.ok_or_else(|| self.malformed(&format!("operand {field} must be a string")))
    }

    /// Absent operands are `null`, or are left off the end.
    fn optional_text(&self, field: usize) -> Result<Option<String>> {
        self.fields.get(field).filter(|&&field| field != Metadata::NULL).map(|_| self.text(field)).transpose()
    }

    fn number(&self, field: usize) -> Result<u32> {
        let text = self.text(field)?;
        let number = text.parse().ok().filter(|_| text.bytes().all(|byte| byte.is_ascii_digit()));
        number.ok_or_else(|| self.malformed(&format!("'{text}' is not a decimal number")))
    }

    fn reduce(&self) -> Result<Reduce> {
        if !(3..=7).contains(&self.fields.len()) {
            return Err(self.malformed("a reduction has 3 to 7 operands"));
        }
        let pair = self.fields[2].as_tuple().filter(|pair| pair.len() == 2);
        let fields = pair.ok_or_else(|| self.malformed("operand 2 must be a pair of accumulator and signature"))?;
        let accumulator = ListEntry { fields, ..*self };
        Ok(Reduce {
            name: self.text(0)?,
            size: self.number(1)?,
            accumulator: accumulator.text(0)?,
            signature: Signature(accumulator.number(1)?),
            initializer: self.optional_text(3)?,
            combiner: self.optional_text(4)?,
            outconverter: self.optional_text(5)?,
            halter: self.optional_text(6)?,
        })
    }
}

impl Script {
    pub fn read(module: Module) -> Result<Option<Script>> {
        if !Script::is_in(module) {
            return Ok(None);
        }
        let mut script = Script {
            pragmas: read_all(module, PRAGMAS, |entry| Ok((entry.text(0)?, entry.text(1)?)))?,
            variables: read_all(module, VARIABLES, |entry| Ok((entry.text(0)?, entry.optional_text(1)?)))?,
            object_slots: read_all(module, OBJECT_SLOTS, |entry| entry.number(0))?,
            invokables: read_all(module, INVOKABLES, |entry| entry.text(0))?,
            kernels: read_kernels(module)?,
            reductions: read_all(module, REDUCTIONS_2016, ListEntry::reduce)?,
            simple_reductions: Vec::new(),
            has_2016_spelling: module.has_named_metadata(REDUCTIONS_2016),
            threadable: read_first(module, THREADABLE, |entry| Ok(entry.text(0)? == "yes"))?,
            checksum: read_first(module, CHECKSUM, |entry| entry.text(0))?,
        };
        for entry in entries(module, REDUCTIONS) {
            if entry.fields.len() == 1 {
                script.simple_reductions.push(entry.text(0)?);
                script.has_2016_spelling = true;
            } else {
                script.reductions.push(entry.reduce()?);
            }
        }
        if let Some(slot) = script.object_slots.iter().find(|&&slot| slot as usize >= script.variables.len()) {
            return Err(Error::new(format!("{OBJECT_SLOTS} names slot {slot}, which {VARIABLES} does not have")));
        }
        Ok(Some(script))
    }
}

fn read_kernels(module: Module) -> Result<Vec<ForEach>> {
    let mut names = read_all(module, KERNEL_NAMES, |entry| entry.text(0))?;
    let mut signatures = read_all(module, SIGNATURES, |entry| entry.number(0))?;
    if names.is_empty() && signatures.is_empty() && has_unlisted_root(module)? {
        // In, out, user, x and y.
        signatures.push(31);
    }
    if names.is_empty() && signatures.len() == 1 {
        names.push(ROOT.to_owned());
    }
    if names.len() != signatures.len() {
        return Err(Error::new(format!(
            "{KERNEL_NAMES} has {} entries but {SIGNATURES} has {}; llvm-link drops repeated ones, as does an LTO link, \
             so give kerf the script as it was compiled, and add its library or other scripts with -kerf-source",
            names.len(),
            signatures.len()
        )));
    }
    Ok(names.into_iter().zip(signatures).map(|(name, bits)| ForEach { name, signature: Signature(bits) }).collect())
}

/// Compiler version 0 listed no kernels: its one kernel is `root(in, out, user, x, y)`. The version is in the file's
/// header, which a pass cannot see unless bcc copied it to the metadata; without it, `root`'s own type decides.
fn has_unlisted_root(module: Module) -> Result<bool> {
    let (ptr, int) = (module.context().ptr(), module.context().i32());
    let oldest = module.context().void().function(&[ptr, ptr, ptr, int, int]);
    let version = read_first(module, WRAPPER, |entry| entry.number(0))?;
    Ok(version == Some(0) || (version.is_none() && module.function(ROOT).is_some_and(|it| it.value_type() == oldest)))
}
