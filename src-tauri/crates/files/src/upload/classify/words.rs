//! What a cell's wording adds to the evidence.

use worktray_engine::fold;

const TOTALS_WORDS: &str = "total totals subtotal sum summe gesamt gesamtsumme zwischensumme \
    ergebnis gesamtergebnis totale totaal somme suma razem summa";

fn is_totals_word(word: &str) -> bool {
    TOTALS_WORDS.split(' ').any(|known| known == word)
}

fn words(folded: &str) -> impl Iterator<Item = &str> {
    let words = folded.split(|c: char| !c.is_alphanumeric());
    words.filter(|word| !word.is_empty() && word.chars().all(char::is_alphabetic))
}

pub(super) fn has_totals_word(text: &str) -> bool {
    words(&fold(text)).any(is_totals_word)
}

/// "Total:", "Grand total" or "K100-Total", where "Total Office Supplies" is a name.
pub(super) fn is_only_a_label(text: &str) -> bool {
    let text = fold(text);
    words(&text).count() <= 2 && words(&text).last().is_some_and(is_totals_word)
}

/// Whether letters, digits and signs take turns alike, as in `A-9` and `BC-10`.
pub(super) fn is_built_like(one: &str, other: &str) -> bool {
    fn runs(text: &str) -> impl Iterator<Item = (bool, bool)> {
        let mut last = None;
        let kinds = text.trim().chars().map(|c| (c.is_ascii_digit(), c.is_alphabetic()));
        kinds.filter(move |kind| last.replace(*kind) != Some(*kind))
    }
    runs(one).eq(runs(other))
}
