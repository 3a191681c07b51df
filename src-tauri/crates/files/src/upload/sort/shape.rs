//! The shape of a table's rows, and how one line differs from it.

use std::sync::LazyLock;

use regex::Regex;
use worktray_engine::is_currency_code;
use worktray_sheets::{Cell, Row};

use crate::upload::amounts::{Amount, Readings};
use crate::upload::columns::Column;
use crate::upload::options::ColumnRole;

const TOTALS_WORDS: &str = "(?:sub|grand)?totals?|sum|(?:gesamt|zwischen|end)?summe|gesamt(?:betrag)?|\
    (?:gesamt)?ergebnis|totale|totaux|(?:sub|eind)?totaal|totalt|somme|soma|suma|summa|razem|i alt|\
    yhteensä|kokku|üldkokkuvõte|celkem|spolu|összesen|toplam|ukupno|skupaj|итого?|всего|σύνολο|\
    合計|合计|小計|小计|総計|总计|합계";

/// As in "Total Office Supplies", which may be a name.
static TOTALS_WORD: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(&format!(r"(?i)\b(?:{TOTALS_WORDS})\b")).expect("it is valid"));
/// As "Total:", "Alder Total", "Total for Alder" and "Total amount (EUR)" are.
static TOTALS_LABEL: LazyLock<Regex> = LazyLock::new(|| {
    let rest =
        r"(?:\s(?:amount|due|général|general|geral))*(?:\W+(?-i:[A-Z]{3}))?\P{L}*$|\s(?:for|of)\s";
    Regex::new(&format!(r"(?i)\b(?:{TOTALS_WORDS})(?:{rest})")).expect("it is valid")
});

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
    if text.is_empty() {
        Kind::Empty
    } else if *amount != [None; 2] || crate::upload::amounts::date_parts(text).is_some() {
        Kind::Figure
    } else if matches!(cell, Cell::Broken { .. }) {
        Kind::Filler
    } else if !text.bytes().any(|byte| byte.is_ascii_digit()) {
        let is_word = |word: &str| word.len() > 1;
        if text.split(|c: char| !c.is_alphabetic()).any(is_word) {
            Kind::Text
        } else {
            Kind::Filler
        }
    } else if let number = text.trim_end_matches(|c: char| !c.is_ascii_digit())
        && text.len() - number.len() <= UNIT_BYTES
        && Amount::of_text(number) != [None; 2]
    {
        Kind::Figure
    } else if text.contains(' ') {
        Kind::Text
    } else {
        Kind::Code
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
    columns: Vec<(&'a Column, ColumnShape)>,
}

/// How a line differs from its table.
#[derive(Default)]
pub(super) struct Features {
    /// For each column: `-` if it is empty, `!` for words among figures, and otherwise `x`.
    pub pattern: String,
    pub filled: usize,
    /// Of the columns that most rows fill: how many it fills and lacks, and how many of those are of figures.
    pub present: usize,
    pub missing: usize,
    pub missing_figures: usize,
    pub misfits: usize,
    /// It has one that the case above does not have and that is built like that one's, as the next invoice number is.
    pub has_code: bool,
}

/// A word such as "Total" in a line.
pub(super) struct Label {
    pub place: usize,
    /// It cannot be a name, by its wording or by its column.
    pub is_certain: bool,
    pub is_among_figures: bool,
}

impl<'a> Shape<'a> {
    pub fn of(columns: &'a [Column], sample: &[Vec<(Cell, Readings)>]) -> Self {
        let kinds = |row: &Vec<(Cell, Readings)>| {
            Vec::from_iter(row.iter().map(|(cell, amount)| kind_of(cell, amount)))
        };
        let has_word = |(cell, _): &(Cell, Readings)| TOTALS_WORD.is_match(cell.text());
        let wordy = Vec::from_iter((0..columns.len()).map(|place| {
            sample.iter().filter(|row| has_word(&row[place])).count() * 2 > sample.len()
        }));
        let is_labelled =
            |row: &&Vec<_>| row.iter().zip(&wordy).any(|(cell, wordy)| !wordy && has_word(cell));
        let mut rows = Vec::from_iter(sample.iter().filter(|row| !is_labelled(row)).map(kinds));
        // Headings and sums are never the fullest rows, and single cells may outnumber the cases.
        let filled = |row: &Vec<Kind>| row.iter().filter(|kind| **kind != Kind::Empty).count();
        rows.sort_by_cached_key(filled);
        let [full, fullest] =
            [rows.get(rows.len() * 3 / 4), rows.last()].map(|row| row.map_or(0, filled));
        rows.retain(|row| filled(row) > 1 || fullest == 1);
        let cases = &rows[rows.partition_point(|row| filled(row) < full)..];
        let count = |rows: &[Vec<Kind>], place: usize, kinds: &[Kind]| {
            rows.iter().filter(|row| kinds.contains(&row[place])).count()
        };
        let is_filled = |place: usize| {
            !rows.is_empty() && count(&rows, place, &[Kind::Empty]) * 2 <= rows.len()
        };
        let first = (0..columns.len()).find(|place| is_filled(*place));
        let shapes = columns.iter().enumerate().map(|(place, column)| {
            let figures = count(cases, place, &[Kind::Figure, Kind::Code]);
            let shape = ColumnShape {
                is_filled: is_filled(place),
                is_of_figures: figures > 0
                    && count(cases, place, &[Kind::Text]) <= 1 + figures / 10,
                is_key: Some(place) == first || column.role == ColumnRole::Reference,
                has_totals_words: wordy[place],
            };
            (column, shape)
        });
        Self { columns: shapes.collect() }
    }

    pub fn may_be_sum(&self, place: usize) -> bool {
        !self.columns[place].1.is_key
    }

    /// `features` is filled in place, since this is asked of every row.
    pub fn compare(
        &self,
        row: &Row,
        amounts: &[Readings],
        above: Option<&Row>,
        features: &mut Features,
    ) {
        let mut pattern = std::mem::take(&mut features.pattern);
        pattern.clear();
        *features = Features::default();
        for ((column, shape), amount) in self.columns.iter().zip(amounts) {
            let cell = column.cell_in(row);
            let kind = kind_of(cell, amount);
            let (is_empty, is_misfit) =
                (kind == Kind::Empty, shape.is_of_figures && kind == Kind::Text);
            pattern.push(if is_empty {
                '-'
            } else if is_misfit {
                '!'
            } else {
                'x'
            });
            features.filled += usize::from(!is_empty);
            features.present += usize::from(shape.is_filled && !is_empty);
            features.missing += usize::from(shape.is_filled && is_empty);
            features.missing_figures +=
                usize::from(shape.is_filled && is_empty && shape.is_of_figures);
            features.misfits += usize::from(is_misfit);
            if !features.has_code && shape.is_of_figures {
                let (own, above) =
                    (cell.text().trim(), above.map(|row| column.cell_in(row).text().trim()));
                let is_id = shape.is_key
                    && kind == Kind::Figure
                    && own.bytes().all(|byte| byte.is_ascii_digit());
                let is_code =
                    kind == Kind::Code && (shape.has_totals_words || !TOTALS_WORD.is_match(own));
                features.has_code = (is_code || is_id)
                    && above.is_none_or(|above| {
                        own != above
                            && is_built_like(own, above)
                            && (!is_id || own.len() >= above.len())
                    });
            }
        }
        features.pattern = pattern;
    }

    pub fn label(&self, row: &Row, amounts: &[Readings]) -> Option<Label> {
        self.columns.iter().zip(amounts).enumerate().find_map(
            |(place, ((column, shape), amount))| {
                let text = column.cell_in(row).text().trim();
                let is_label =
                    *amount == [None; 2] && !shape.has_totals_words && TOTALS_WORD.is_match(text);
                is_label.then(|| {
                    let is_among_figures = shape.is_of_figures;
                    Label {
                        place,
                        is_among_figures,
                        is_certain: is_among_figures || TOTALS_LABEL.is_match(text),
                    }
                })
            },
        )
    }

    /// How many of its cells, apart from those at these places and a currency, the row above does not have.
    pub fn own_cells(
        &self,
        row: &Row,
        above: Option<&Row>,
        except: impl Fn(usize) -> bool,
    ) -> usize {
        let columns = self.columns.iter().enumerate().filter(|(place, _)| !except(*place));
        let own = columns.filter(|(_, (column, _))| {
            let cell = column.cell_in(row);
            kind_of(cell, &Amount::of(cell)) != Kind::Empty
                && !is_currency_code(cell.text().trim())
                && above.is_none_or(|above| column.cell_in(above) != cell)
        });
        own.count()
    }
}
