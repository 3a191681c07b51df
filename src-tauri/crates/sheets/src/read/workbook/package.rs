//! The zip archive around an xlsx, xlsb or ods, and the links between its parts.

use std::collections::HashMap;
use std::io::{self, Cursor, Read};
use std::sync::Arc;

use zip::ZipArchive;

use super::xml::{self, Node};
use super::{Sheet, add_sheet};
use crate::read::budget::ByteBudget;
use crate::{Error, MAX_BYTES, Result};

pub(super) type Bytes = Cursor<Arc<[u8]>>;

pub(super) struct Package {
    pub bytes: Bytes,
    archive: ZipArchive<Bytes>,
    parts: HashMap<String, usize>,
}

pub(super) struct Link {
    kind: String,
    part: String,
}

impl Package {
    /// Refuses an archive that unpacks past its budget, whatever sizes it declares.
    pub fn open(bytes: Vec<u8>) -> Result<Self> {
        let mut budget = ByteBudget::to_unpack(bytes.len() as u64);
        let bytes: Bytes = Cursor::new(Arc::from(bytes));
        let mut archive = ZipArchive::new(bytes.clone()).map_err(Error::damaged)?;
        let mut parts = HashMap::new();
        for index in 0..archive.len() {
            let name = archive.name_for_index(index).and_then(Result::ok).unwrap_or_default();
            if parts.insert(normal(&name), index).is_some() {
                return Err(Error::damaged("two of its parts have one name"));
            }
            let (entry, left) = (archive.by_index(index).map_err(Error::damaged)?, budget.left());
            let size = match entry.size() {
                declared if declared > left => declared,
                _ => {
                    io::copy(&mut entry.take(left + 1), &mut io::sink()).map_err(Error::damaged)?
                }
            };
            if size > MAX_BYTES {
                return Err(Error::TooLarge("it unpacks to more than 1 GB".into()));
            }
            budget.spend(size as usize)?;
        }
        Ok(Self { bytes, archive, parts })
    }

    pub fn memory_budget(&self) -> ByteBudget {
        ByteBudget::to_hold(self.bytes.get_ref().len() as u64)
    }

    pub fn has(&self, part: &str) -> bool {
        self.parts.contains_key(&normal(part))
    }

    pub fn read<T>(&self, part: &str, read: impl FnOnce(&mut dyn Read) -> Result<T>) -> Result<T> {
        let missing = || Error::damaged(format!("it lacks its part {part}"));
        let index = *self.parts.get(&normal(part)).ok_or_else(missing)?;
        let mut archive = self.archive.clone();
        let mut entry = archive.by_index(index).map_err(Error::damaged)?;
        read(&mut entry)
    }

    pub fn walk(&self, part: &str, take: &mut dyn FnMut(Node, u64) -> Result<bool>) -> Result<()> {
        self.read(part, |part| xml::walk(part, take))
    }

    /// The part of an Excel file that lists its sheets.
    pub fn workbook_part(&self) -> Result<String> {
        if !self.has("_rels/.rels") {
            return Err(Error::unusable(
                "it is a zip archive, not a workbook. Unpack it, or export it as xlsx or CSV",
            ));
        }
        let main = self.links("")?.into_values().find(|link| link.kind == "officeDocument");
        let is_workbook = |part: &String| !part.starts_with("word/") && !part.starts_with("ppt/");
        main.map(|link| link.part).filter(is_workbook).ok_or_else(not_a_spreadsheet)
    }

    /// The parts that one refers to, by id.
    pub fn links(&self, from: &str) -> Result<HashMap<String, Link>> {
        let (folder, name) = split(from);
        let (mut links, mut budget) = (HashMap::new(), self.memory_budget());
        self.walk(&format!("{folder}_rels/{name}.rels"), &mut |node, _| {
            if let Node::Open("Relationship", attributes) = node
                && let [Some(id), Some(kind), Some(to)] = attributes.get(["Id", "Type", "Target"])
            {
                let path =
                    if to.starts_with('/') { to.into_owned() } else { format!("{folder}{to}") };
                budget.spend(256 + id.len() + kind.len() + path.len())?;
                let link = Link { kind: split(&kind).1.to_owned(), part: normal(&path) };
                links.insert(id.into_owned(), link);
            }
            Ok(true)
        })?;
        Ok(links)
    }
}

/// The sheets of an xlsx or xlsb, and the part that holds each.
#[derive(Default)]
pub(super) struct SheetList {
    pub sheets: Vec<Sheet>,
    pub parts: Vec<String>,
}

impl SheetList {
    pub fn add(&mut self, name: String, visible: bool, link: Option<&Link>) -> Result<()> {
        let Some(link) = link.filter(|link| link.kind == "worksheet") else { return Ok(()) };
        if self.parts.contains(&link.part) || self.sheets.iter().any(|sheet| sheet.name == name) {
            return Err(Error::damaged("it lists a sheet twice"));
        }
        self.parts.push(link.part.clone());
        add_sheet(&mut self.sheets, name, visible)
    }
}

pub(super) fn not_a_spreadsheet() -> Error {
    Error::unusable("it is not a spreadsheet. Copy its table into one, and save that as xlsx")
}

/// A part's folder, with its closing slash, and its name.
pub(super) fn split(path: &str) -> (&str, &str) {
    path.split_at(path.rfind('/').map_or(0, |slash| slash + 1))
}

/// Part names ignore case, and some programs write them with backslashes.
fn normal(path: &str) -> String {
    let mut steps = Vec::new();
    for step in path.split(['/', '\\']) {
        match step {
            "" | "." => {}
            ".." => _ = steps.pop(),
            step => steps.push(step),
        }
    }
    steps.join("/").to_ascii_lowercase()
}
