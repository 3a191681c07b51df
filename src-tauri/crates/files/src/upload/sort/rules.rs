//! The rules by which a line is a case, is left out, or is asked about. `docs/uploads.md` has their table.

use super::reason::SkipReason::{self, *};
use super::shape::Features;

/// The first rule that fits decides. None is a case.
pub(super) fn judge(line: &Features) -> Option<SkipReason> {
    let Features { has_code, filled, present, missing, misfits, ref sums, .. } = *line;
    let (adds_up, adds_up_several) = (sums.terms > 0, sums.terms > 1);
    let is_labelled = line.has_totals_label && !has_code;
    let is_lone = filled == 1 && missing > 0;
    let rules = [
        (adds_up && is_labelled && (line.new_cells == 0 || line.has_misplaced_label), Some(Sum)),
        (adds_up_several && line.has_only_sums, Some(Sum)),
        (is_lone && line.is_apart && line.is_remark, Some(Footer)),
        (line.holds_rows, Some(Swallowed)),
        (line.is_shifted, Some(Shifted)),
        (adds_up && is_unlikely_by_chance(line), Some(PerhapsSum)),
        (has_code && filled > 1, None),
        (line.has_number && (is_labelled || line.has_totals_word && missing > 0), Some(WrongSum)),
        (missing > present, Some(OtherShape)),
        (is_lone && !has_code && (line.is_short || line.has_number), Some(OtherShape)),
        (misfits > 1 || misfits == 1 && (missing > 0 || line.is_apart), Some(OtherShape)),
        (line.is_below_total || line.is_apart && missing > 0, Some(BelowTable)),
    ];
    rules.into_iter().find(|(fits, _)| *fits)?.1
}

/// Counts, round amounts and repeated amounts often add up to one another.
fn is_unlikely_by_chance(line: &Features) -> bool {
    let Features { missing, missing_figures, misfits, new_cells, ref sums, .. } = *line;
    match sums.terms {
        _ if line.has_totals_word && !line.has_code => true,
        1 => new_cells == 0 && missing_figures > 0,
        _ if sums.largest.is_count() => misfits > 0 || new_cells == 0 && missing > 0,
        _ if line.has_code => missing_figures > 0,
        terms => missing + misfits > 0 || sums.largest.is_distinctive() || terms > 3,
    }
}
