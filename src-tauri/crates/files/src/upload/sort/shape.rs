//! The shape of a table's rows, and how one line differs from it.

use std::sync::LazyLock;

use regex::Regex;
use worktray_engine::is_currency_code;
use worktray_sheets::{Cell, Row, Separator};

use super::subtotals::{Subtotals, Sums};
use crate::upload::amounts::{Amount, Readings, date_parts};
use crate::upload::columns::Column;
use crate::upload::options::ColumnRole;
use crate::upload::table::Table;

const TOTALS_WORDS: &str = "(?:sub|grand)?totals?|sum|(?:gesamt|zwischen|end)?summe|gesamt(?:betrag)?|\
    (?:gesamt)?ergebnis|totale|totaux|(?:sub|eind)?totaal|totalt|somme|soma|suma|summa|razem|i alt|\
    yhteensä|kokku|üldkokkuvõte|celkem|spolu|összesen|toplam|ukupno|skupaj|итого?|всего|σύνολο|\
    合計|合计|小計|小计|総計|总计|합계";

/// As in "Total Office Supplies", which may be a name.
static TOTALS_WORD: LazyLock<Regex> = LazyLock::new(|| pattern(format!(r"\b(?:{TOTALS_WORDS})\b")));
/// Nothing but a label, as "Total:" and "Grand total amount (EUR)" are.
static PLAIN_LABEL: LazyLock<Regex> = LazyLock::new(|| {
    let rest = r"(?:\s(?:amount|due|général|general|geral))*(?:\W+(?-i:[A-Z]{3}))?";
    pattern(format!(r"^\W*(?:(?:grand|sub|net|overall|sous)\W+)?(?:{TOTALS_WORDS}){rest}\P{{L}}*$"))
});
/// That of a group, as "Alder Total" and "Total for Alder" are.
static GROUP_LABEL: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"\W(?:total|ergebnis|summe|totaal|kokku)\W*$|^total (?:for|of) ".into())
});

fn pattern(text: String) -> Regex {
    Regex::new(&format!("(?i){text}")).expect("it is valid")
}

/// Of what follows the number in `24%` or `5 kg`.
const UNIT_BYTES: usize = 4;

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Empty,
    /// Such as `-`, `n/a` or an error, which may stand in any column.
    Filler,
    /// A number, a measure or a date.
    Figure,
    Code,
    Text,
}

fn kind_of(cell: &Cell, amount: &Readings) -> Kind {
    let text = cell.text().trim();
    let to_digits = text.trim_end_matches(|c: char| !c.is_ascii_digit());
    let has_word = || text.split(|c: char| !c.is_alphabetic()).any(|word| word.len() > 1);
    match text.len() - to_digits.len() {
        _ if text.is_empty() => Kind::Empty,
        _ if *amount != [None; 2] || date_parts(text).is_some() => Kind::Figure,
        _ if matches!(cell, Cell::Broken { .. }) || to_digits.is_empty() && !has_word() => {
            Kind::Filler
        }
        1..=UNIT_BYTES if Amount::of_text(to_digits) != [None; 2] => Kind::Figure,
        _ if to_digits.is_empty() || text.contains(' ') => Kind::Text,
        _ => Kind::Code,
    }
}

/// Whether letters, digits and signs take turns alike, as in `A-9` and `BC-10`.
fn is_built_like(one: &str, other: &str) -> bool {
    fn runs(text: &str) -> impl Iterator<Item = (bool, bool)> {
        let mut last = None;
        let kinds = text.bytes().map(|byte| (byte.is_ascii_digit(), byte.is_ascii_punctuation()));
        kinds.filter(move |kind| last.replace(*kind) != Some(*kind))
    }
    runs(one).eq(runs(other))
}

struct ColumnShape {
    is_filled: bool,
    /// Of numbers, dates or codes.
    is_of_figures: bool,
    /// The first column or the reference. Its numbers name rows, and are never added up.
    is_key: bool,
    /// Words such as "Total" are its ordinary values.
    has_totals_words: bool,
}

/// That of a table's first rows.
pub(super) struct Shape<'a> {
    table: &'a Table,
    /// Many of its lines leave off their last, empty fields.
    pub is_ragged: bool,
    columns: Vec<(&'a Column, ColumnShape)>,
}

/// All that the rules know of a line.
#[derive(Default)]
pub(super) struct Features {
    /// For each column: a space if it is empty, `!` for words among figures, and otherwise `x`.
    pub pattern: Vec<u8>,
    pub filled: usize,
    /// Of the columns that most rows fill: how many it fills and lacks, and how many of those are of figures.
    pub present: usize,
    pub missing: usize,
    pub missing_figures: usize,
    /// Its numbers, dates and codes, and its words in columns of those.
    pub figures: usize,
    pub misfits: usize,
    /// One that differs from that of the case above and is built like it, as the next invoice number is.
    pub has_code: bool,
    pub has_number: bool,
    /// At its start, or as a label.
    pub has_totals_word: bool,
    /// That word is no part of a name, by its wording or because it stands in place of a figure.
    pub has_totals_label: bool,
    pub has_misplaced_label: bool,
    pub starts_with_label: bool,
    pub sums: Sums,
    /// Apart from its sums, its label and a currency: whether it has nothing, and what the case above lacks.
    pub has_only_sums: bool,
    pub new_cells: usize,
    pub has_other_number: bool,
    /// It is a sentence that could be no name, and has no amount.
    pub is_remark: bool,
    /// It has fewer fields than the header, or a value with the fields of whole lines in it.
    pub is_short: bool,
    pub holds_rows: bool,
    /// It ends beyond the last heading, as if a separator in a value had pushed it on.
    pub is_shifted: bool,
    /// It does not follow a case directly.
    pub is_apart: bool,
    /// No case has come since a total, or since one that is certain.
    pub is_below_total: bool,
    pub is_below_sum: bool,
}

impl<'a> Shape<'a> {
    pub fn of(table: &'a Table, sample: &[Row]) -> Self {
        let columns = &table.layout.columns;
        let has_word = |column: &Column, row| TOTALS_WORD.is_match(column.cell_in(row).text());
        let is_wordy =
            |column| sample.iter().filter(|row| has_word(column, row)).count() * 2 > sample.len();
        let wordy = Vec::from_iter(columns.iter().map(is_wordy));
        let is_labelled =
            |row| columns.iter().zip(&wordy).any(|(it, wordy)| !wordy && has_word(it, row));
        // Headings and sums are never the fullest rows, and single cells may outnumber the cases.
        let mut rows = Vec::from_iter(sample.iter().filter(|row| !is_labelled(row)));
        let filled = |row: &&Row| {
            row.cells.iter().take(table.header_fields).filter(|it| !it.is_blank()).count()
        };
        rows.sort_by_cached_key(filled);
        let [full, fullest] =
            [rows.get(rows.len() * 3 / 4), rows.last()].map(|row| row.map_or(0, filled));
        rows.retain(|row| filled(row) > 1 || fullest == 1);
        let cases = &rows[rows.partition_point(|row| filled(row) < full)..];
        let count = |rows: &[&Row], column: &Column, kinds: &[Kind]| {
            let cells = rows.iter().map(|row| column.cell_in(row));
            cells.filter(|cell| kinds.contains(&kind_of(cell, &Amount::of(cell)))).count()
        };
        let is_filled = |column: &Column| {
            // Totals and notes lack the first column, and may be most of a short table.
            let rows = if column.index == 0 { cases } else { &rows };
            !rows.is_empty() && count(rows, column, &[Kind::Empty]) * 2 <= rows.len()
        };
        let first = columns.iter().find(|column| is_filled(column)).map(|column| column.index);
        let shapes = columns.iter().zip(&wordy).map(|(column, wordy)| {
            let figures = count(cases, column, &[Kind::Figure, Kind::Code]);
            let is_of_figures =
                figures > 0 && count(cases, column, &[Kind::Text]) <= 1 + figures / 10;
            let is_key = Some(column.index) == first || column.role == ColumnRole::Reference;
            (
                column,
                ColumnShape {
                    is_filled: is_filled(column),
                    is_of_figures,
                    is_key,
                    has_totals_words: *wordy,
                },
            )
        });
        let short = rows.iter().filter(|row| row.cells.len() < table.header_fields).count();
        Self { table, is_ragged: short > 3 + rows.len() / 4, columns: shapes.collect() }
    }

    pub fn may_be_sum(&self, place: usize) -> bool {
        !self.columns[place].1.is_key
    }

    pub fn features(
        &self,
        row: &Row,
        amounts: &[Readings],
        above: Option<&Row>,
        subtotals: &Subtotals,
    ) -> Features {
        let mut line = Features { pattern: vec![b' '; amounts.len()], ..Features::default() };
        let mut has_id = false;
        let is_label =
            |shape: &ColumnShape, text: &str| !shape.has_totals_words && TOTALS_WORD.is_match(text);
        for (place, ((column, shape), amount)) in self.columns.iter().zip(amounts).enumerate() {
            let (text, kind) =
                (column.cell_in(row).text().trim(), kind_of(column.cell_in(row), amount));
            if kind == Kind::Empty {
                line.missing += usize::from(shape.is_filled);
                line.missing_figures += usize::from(shape.is_filled && shape.is_of_figures);
                continue;
            }
            let is_misfit = shape.is_of_figures && kind == Kind::Text;
            line.pattern[place] = if is_misfit { b'!' } else { b'x' };
            line.filled += 1;
            line.present += usize::from(shape.is_filled);
            line.misfits += usize::from(is_misfit);
            line.figures += usize::from(matches!(kind, Kind::Figure | Kind::Code));
            line.has_number |= *amount != [None; 2];
            line.holds_rows |= self.holds_rows(column.index, column.cell_in(row).text());
            if shape.is_of_figures && !line.has_code {
                let is_id = shape.is_key && text.bytes().all(|byte| byte.is_ascii_digit());
                let follows = |above: &str| {
                    text != above
                        && is_built_like(text, above)
                        && (!is_id || text.len() >= above.len())
                };
                line.has_code = (is_id || kind == Kind::Code && !is_label(shape, text))
                    && above.is_none_or(|above| follows(column.cell_in(above).text().trim()));
                has_id = is_id;
            }
        }
        line.is_short =
            self.table.layout.separator.is_some() && row.cells.len() < self.table.header_fields;
        let is_digits =
            |cell: &Cell, most| cell.text().len() <= most && cell.text().parse::<f64>().is_ok();
        let is_split_number = |pair: &[Cell]| is_digits(&pair[0], 3) && is_digits(&pair[1], 6);
        line.is_shifted = row.extent() == self.table.header_fields + 1
            && self.columns.get(self.table.header_fields).is_some_and(|(_, it)| !it.is_filled)
            && (line.misfits > 0 || row.cells[1..].windows(2).any(is_split_number));
        if line.has_code && !has_id && line.missing == 0 {
            // Most rows are such, and no rule asks more of them.
            return line;
        }
        line.sums = subtotals.sums_in(amounts, |place| self.may_be_sum(place));
        line.has_only_sums = !line.sums.largest.is_zero();
        let first = line.pattern.iter().position(|mark| *mark != b' ');
        for (place, (column, shape)) in self.columns.iter().enumerate() {
            let (cell, text) = (column.cell_in(row), column.cell_in(row).text().trim());
            let is_number = amounts[place] != [None; 2];
            if !line.has_totals_word && !is_number && is_label(shape, text) {
                line.has_misplaced_label = shape.is_of_figures && line.missing + line.misfits > 0;
                let is_of_group =
                    line.missing > 0 && line.sums.terms > 1 && GROUP_LABEL.is_match(text);
                line.has_totals_label =
                    line.has_misplaced_label || is_of_group || PLAIN_LABEL.is_match(text);
                line.has_totals_word = line.has_totals_label || first == Some(place);
                line.starts_with_label = line.has_totals_label && first == Some(place);
                line.has_only_sums = false;
                if line.has_totals_word {
                    continue;
                }
            }
            let is_currency = text.len() == 3 && is_currency_code(text);
            if !(text.is_empty() || line.sums.columns.contains(&place) || is_currency) {
                line.has_only_sums = false;
                line.has_other_number |= is_number && !shape.is_key;
                line.new_cells +=
                    usize::from(above.is_none_or(|above| column.cell_in(above) != cell));
            }
        }
        let words = || row.filled().flat_map(|cell| cell.text().split_whitespace());
        line.is_remark = line.filled == 1
            && words().count() > 2
            && !words().flat_map(Amount::of_text).flatten().any(Amount::has_cents)
            && (line.misfits > 0 || words().any(|word| date_parts(word).is_some()));
        line
    }

    /// Whether the value's first line completes a row, and its second begins one.
    fn holds_rows(&self, index: usize, text: &str) -> bool {
        let Some((first, rest)) = text.split_once('\n') else { return false };
        let separator = &self.table.layout.separator;
        separator.as_ref().map_or(&Separator::ALL[..], std::slice::from_ref).iter().any(
            |separator| {
                // In prose, a space follows a comma.
                let is_field = |field: &&str| self.table.spaced || !field.starts_with(' ');
                let count = |line: &str| {
                    line.split(char::from(separator.byte())).skip(1).filter(is_field).count()
                };
                let (first, next) = (count(first), rest.lines().next().map_or(0, count));
                index + first + 1 == self.table.header_fields && next >= index && first + next > 0
            },
        )
    }
}
