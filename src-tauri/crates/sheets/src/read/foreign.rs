//! Files that hold no table to read, whatever their name promises.

const SIGNATURES: [(&[u8], &str); 8] = [
    (b"%PDF-", "it is a PDF. Ask for the table as xlsx or CSV"),
    (b"{\\rtf", "it is a text document. Copy its table into a sheet, and save that as xlsx"),
    (b"\x89PNG", PICTURE),
    (b"\xFF\xD8\xFF", PICTURE),
    (b"\x1F\x8B", ARCHIVE),
    (b"7z\xBC\xAF", ARCHIVE),
    (b"Rar!\x1A", ARCHIVE),
    (b"MIME-Version:", MARKUP),
];
const PICTURE: &str = "it is a picture. Ask for the table as xlsx or CSV";
const ARCHIVE: &str = "it is a packed archive. Unpack it, and choose the file inside";
const MARKUP: &str = "it is a web page or XML file. Open it in Excel, and save it as xlsx";
pub(super) const EARLY_EXCEL: &str =
    "it is in an early Excel format. Open it in Excel, and save it as xlsx";
const PRINTED_LIST: &str = "it is a list laid out for printing, with ruled lines, as SAP's \
                            \"unconverted\" export is. Export it as a spreadsheet, or as text \
                            with tabs";

/// What the file is and how to get a table out of it, judged by its first bytes and their text.
pub(super) fn refusal(start: &[u8], text: &str, extension: &str) -> Option<&'static str> {
    if let Some((_, cause)) = SIGNATURES.iter().find(|(mark, _)| start.starts_with(mark)) {
        return Some(cause);
    }
    // The first record of a sheet, without the container that later versions put around it.
    if matches!(start, [0x09, 0 | 2 | 4 | 8, 4..=16, 0, ..]) {
        return Some(EARLY_EXCEL);
    }
    let text = text.to_ascii_lowercase();
    // Anything may stand inside a quoted value.
    let unquoted = text.split('"').next().unwrap_or_default();
    let opens = text.trim_start();
    let is_markup = ["<?xml", "<!", "<html", "<table"].iter().any(|tag| opens.starts_with(tag))
        || opens.starts_with('<') && text.contains("</")
        || extension.starts_with("htm")
        || extension.starts_with("xls") && unquoted.contains("<table");
    if is_markup { Some(MARKUP) } else { is_ruled(unquoted).then_some(PRINTED_LIST) }
}

fn is_ruled(text: &str) -> bool {
    let lines: Vec<_> = text.lines().map(str::trim).collect();
    let is_rule = |line: &str| line.contains("---") && line.chars().all(|c| "-+|: ".contains(c));
    let is_boxed = |line: &str| line.starts_with('|') && line.ends_with('|');
    let rules_off = |rule: &str, line: &str| {
        is_rule(rule) && (is_boxed(line) || rule.contains("-+-") || rule.contains("-- --"))
    };
    lines.windows(2).any(|pair| rules_off(pair[0], pair[1]) || rules_off(pair[1], pair[0]))
}
