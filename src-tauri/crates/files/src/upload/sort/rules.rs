//! The rules by which a line is a case, is left out, or is asked about. `docs/uploads.md` has their table.

use super::reason::SkipReason::{self, *};
use super::shape::Features;

/// The first rule that fits decides. None is a case.
pub(super) fn judge(line: &Features) -> Option<SkipReason> {
    let Features { has_code, filled, present, missing, missing_figures, misfits, .. } = *line;
    let (adds_up, adds_up_several) = (line.sums.terms > 0, line.sums.terms > 1);
    let is_labelled = line.has_totals_label && !has_code;
    let (is_lone, differs) = (filled == 1 && missing > 0, missing + misfits > 0);
    let rules = [
        // It cannot be a case.
        (adds_up && is_labelled && line.has_misplaced_label, Some(Sum)),
        (
            adds_up && is_labelled && line.new_cells == 0 && (line.starts_with_label || differs),
            Some(Sum),
        ),
        (adds_up_several && line.has_only_sums, Some(Sum)),
        (is_lone && line.is_apart && line.is_remark, Some(Footer)),
        // It is damaged, or may be a total, whatever code it has.
        (line.holds_rows, Some(Swallowed)),
        (line.is_shifted, Some(Shifted)),
        (adds_up && (line.has_totals_word || is_unlikely_by_chance(line)), Some(PerhapsSum)),
        (missing_figures > 1 && line.figures < 2, Some(OtherShape)),
        (has_code && filled > 1 && !(line.is_apart && missing_figures > 0), None),
        // Its shape differs.
        (
            line.has_number && (line.starts_with_label || line.has_totals_word && differs),
            Some(WrongSum),
        ),
        (missing > present, Some(OtherShape)),
        (is_lone && !has_code && (line.is_short || line.has_number), Some(OtherShape)),
        (misfits > 1 || misfits == 1 && (missing > 0 || line.is_apart), Some(OtherShape)),
        // It is in doubt only if no case follows it.
        (
            is_labelled
                || line.sums.terms > 2 && !line.has_other_number && !line.sums.largest.is_count(),
            Some(BelowTable),
        ),
        (line.is_below_sum || line.is_below_total && (differs || filled < 3), Some(BelowTable)),
        (line.is_apart && (missing_figures > 0 || missing == present), Some(BelowTable)),
    ];
    rules.into_iter().find(|(fits, _)| *fits)?.1
}

/// Counts, round amounts and repeated amounts often add up to one another.
fn is_unlikely_by_chance(line: &Features) -> bool {
    let Features { missing, missing_figures, misfits, new_cells, ref sums, .. } = *line;
    match sums.terms {
        1 => new_cells == 0 && missing_figures > 0,
        _ if sums.largest.is_count() => misfits > 0 || new_cells == 0 && missing > 0,
        _ if line.has_code => missing_figures > 0,
        _ => misfits > 0 || missing > 0 && !line.has_other_number || sums.largest.is_distinctive(),
    }
}
