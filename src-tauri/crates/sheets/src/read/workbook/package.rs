//! The zip archive around an xlsx, xlsb or ods, and the links between its parts.

use std::collections::HashMap;
use std::io::{self, Cursor, Read};
use std::sync::Arc;

use zip::ZipArchive;

use super::xml::{self, Node};
use super::{Sheet, add_sheet};
use crate::read::budget::ByteBudget;
use crate::{Error, MAX_BYTES, Result};

pub(super) struct Package {
    size: u64,
    archive: ZipArchive<Cursor<Arc<[u8]>>>,
    parts: HashMap<String, usize>,
}

/// By id.
pub(super) type Links = HashMap<String, Link>;

pub(super) struct Link {
    kind: String,
    part: String,
}

impl Package {
    /// Refuses an archive that unpacks past its budget, whatever sizes it declares.
    pub fn open(bytes: Vec<u8>) -> Result<Self> {
        let size = bytes.len() as u64;
        let mut budget = ByteBudget::to_unpack(size);
        let mut archive = ZipArchive::new(Cursor::new(bytes.into())).map_err(Error::damaged)?;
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
        Ok(Self { size, archive, parts })
    }

    pub fn memory_budget(&self) -> ByteBudget {
        ByteBudget::to_hold(self.size)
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
        let links = self.links("")?;
        self.linked(&links, "officeDocument").map(str::to_owned).ok_or_else(not_a_spreadsheet)
    }

    /// The one part of this kind. Some programs link to parts that they had no need to write.
    pub fn linked<'a>(&self, links: &'a Links, kind: &str) -> Option<&'a str> {
        let found = links.values().filter(|link| link.kind == kind && self.has(&link.part));
        found.map(|link| link.part.as_str()).min()
    }

    /// The parts that one refers to.
    pub fn links(&self, from: &str) -> Result<Links> {
        let (folder, name) = split(from);
        let (mut links, mut budget) = (HashMap::new(), self.memory_budget());
        let list = format!("{folder}_rels/{name}.rels");
        if !self.has(&list) {
            return Ok(links);
        }
        self.walk(&list, &mut |node, _| {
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

/// The parts of a sheet's tables. Its links are read only if it has any, as they may be many.
pub(super) struct Tables<'a> {
    package: &'a Package,
    sheet: &'a str,
    links: Option<Links>,
}

impl<'a> Tables<'a> {
    pub fn of(package: &'a Package, sheet: &'a str) -> Self {
        Self { package, sheet, links: None }
    }

    /// Gives each part once.
    pub fn part(&mut self, id: &str) -> Result<Option<String>> {
        let links = match &mut self.links {
            Some(links) => links,
            none => none.insert(self.package.links(self.sheet)?),
        };
        Ok(links.remove(id).map(|link| link.part).filter(|part| self.package.has(part)))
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
fn split(path: &str) -> (&str, &str) {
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
