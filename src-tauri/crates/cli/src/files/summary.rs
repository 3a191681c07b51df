//! What `worktray import` says to people.

use worktray_engine::{Earlier, Problem, Upload, UploadState};
use worktray_files::upload::{
    ColumnSum, Layout, LeftOut, Preview, Suggestion, Uploaded, lacking_in_words,
};

use crate::table;

pub fn preview(preview: &Preview, all_or_nothing: bool, again: bool) -> String {
    let header = ["Line", "Reference", "Priority", "Deadline", "Postpone", "Specific data"];
    let items = table::of(
        header,
        preview.first_items.iter().map(|row| {
            [
                row.line.to_string(),
                row.item.reference.clone().unwrap_or_default(),
                row.item.priority.label().into(),
                table::time(row.item.deadline),
                table::time(row.item.postpone),
                row.item.data.text().into(),
            ]
        }),
    );
    let rejected = preview.wrong + preview.already_here - preview.unchanged;
    let mut text = format!("{}\n\n{items}\n\n{}", reading(&preview.layout), preview.summary);
    text += &problems(&preview.problems, rejected.into());
    text += &left_out(&preview.left_out_lines, preview.left_out.into());
    text.extend(preview.sums.iter().map(sum));
    text += &lacking(&preview.layout.lacking, &preview.layout.suggestions);
    if preview.already_failed > 0 {
        text += RESUBMITTING;
    }
    for name in &preview.layouts_offered {
        text += &format!(
            "\nThe layout \"{name}\" is the nearest to these columns. --layout would use it."
        );
    }
    if all_or_nothing && rejected > 0 {
        text += "\nWith --all-or-nothing, no row would be added.";
    }
    text + &match &preview.earlier {
        Some(Earlier::Running(upload)) => {
            format!("\nUpload {} is adding these rows now.", upload.id)
        }
        _ if again => String::new(),
        None => String::new(),
        Some(Earlier::Resumable(upload)) => format!("\nThis would resume upload {}.", upload.id),
        Some(Earlier::NeedsConfirmation(Upload { id, .. })) => {
            format!("\nSome or all of these rows are in upload {id}. Importing them needs --again.")
        }
    }
}

fn reading(layout: &Layout) -> String {
    let header = match (layout.header_row, layout.two_row_header) {
        (0, _) => "none".into(),
        (line, false) => format!("line {line}"),
        (line, true) => format!("lines {line} and {}", line + 1),
    };
    let taken_over = layout.taken_over.iter().map(|answer| {
        let column = answer.column.as_ref().map(|name| format!(" of {name}")).unwrap_or_default();
        format!("{}{column}", table::words(&answer.topic))
    });
    let file = table::pairs([
        ("Sheet", layout.sheet.clone().unwrap_or_default()),
        ("Encoding", layout.encoding.clone().unwrap_or_default()),
        ("Separator", table::words(&layout.separator)),
        ("Header", header),
        ("Layout", layout.saved_as.clone().unwrap_or_default()),
        ("Rejects of upload", table::words(&layout.rejects_of)),
        ("Taken from it", taken_over.collect::<Vec<_>>().join(", ")),
    ]);
    let columns = table::of(
        ["Column", "Becomes", "Read as"],
        layout.columns.iter().map(|column| {
            let renamed = column.renamed_from.as_ref().map(|_| format!(", as {}", column.name));
            let how = [
                table::words(&column.kind),
                table::words(&column.date_order),
                table::words(&column.date_cells),
                table::words(&column.decimal_mark.filter(|_| column.kind.is_some())),
            ];
            let how: Vec<_> = how.into_iter().filter(|part| !part.is_empty()).collect();
            let becomes = table::words(&column.role) + &renamed.unwrap_or_default();
            [column.label().to_owned(), becomes, how.join(", ")]
        }),
    );
    format!("{file}\n\n{columns}")
}

fn sum(ColumnSum { column, currency, sum, added, unread, stated }: &ColumnSum) -> String {
    let mut text = format!("\nSum of {column}: {sum}");
    text.extend(currency.iter().map(|currency| format!(" {currency}")));
    if *unread > 0 {
        text += &format!(", without {unread} that cannot be read as numbers");
    }
    text += &match stated {
        None => ".".into(),
        Some(stated) if stated.agrees => format!(". Line {} says the same.", stated.line),
        Some(stated) => format!(". But line {} says {}.", stated.line, stated.sum),
    };
    if added == sum { text } else { format!("{text} The rows to be added make up {added}.") }
}

fn and_more(listed: usize, all: i64) -> String {
    match all - listed as i64 {
        ..=0 => String::new(),
        more => format!("\n…and {more} more."),
    }
}

fn problems(listed: &[Problem], all: i64) -> String {
    let lines = listed.iter().map(|Problem { line, column, cause }| {
        let column = column.as_ref().map(|name| format!(", {name}")).unwrap_or_default();
        format!("\nLine {line}{column}: {cause}")
    });
    lines.collect::<String>() + &and_more(listed.len(), all)
}

fn left_out(listed: &[LeftOut], all: i64) -> String {
    let lines = listed.iter().map(|LeftOut { line, reason, text }| {
        format!("\nLine {line} is left out ({text}): {reason}")
    });
    lines.collect::<String>() + &and_more(listed.len(), all)
}

fn lacking(lacking: &[String], suggestions: &[Suggestion]) -> String {
    let first = (!lacking.is_empty()).then(|| format!("\n{}", lacking_in_words(lacking)));
    let hints = suggestions.iter().map(|Suggestion { column, field }| match field.as_str() {
        "Reference" => {
            format!("\nIf \"{column}\" is the reference, use --column \"{column}=reference\".")
        }
        _ => format!(
            "\nIf \"{column}\" is the new name of \"{field}\", use --rename \"{column}={field}\"."
        ),
    });
    first.into_iter().chain(hints).collect()
}

const RESUBMITTING: &str =
    "\nWith --resubmit-failed, a row whose item failed corrects and resubmits that item.";

pub fn uploaded(uploaded: &Uploaded) -> String {
    let Upload { id, rows, added, rejected, resubmitted, unchanged, outcomes, .. } =
        &uploaded.upload;
    let mut text = format!("Upload {id}: {added} added and {rejected} rejected, of {rows}.");
    if *unchanged > 0 {
        text += &format!(" Here already, and unchanged: {unchanged}.");
    }
    if *resubmitted > 0 {
        text += &format!(" Failed items corrected and resubmitted: {resubmitted}.");
    }
    if uploaded.from_orchestrator {
        let worktray_engine::Outcomes { successful, failed, abandoned, .. } = outcomes;
        text += &format!(
            " As history: {successful} Successful, {failed} Failed, {abandoned} Abandoned."
        );
    }
    text += match uploaded.upload.state {
        UploadState::Interrupted => " It was stopped; import the same file to go on.",
        UploadState::Cancelled => " It was stopped, so nothing was added.",
        UploadState::Refused => " With --all-or-nothing, no row is added unless all can be.",
        _ => "",
    };
    text += &problems(&uploaded.problems, *rejected);
    text += &left_out(&uploaded.left_out_lines, uploaded.upload.left_out);
    if uploaded.problems.iter().any(|problem| problem.cause.ends_with("exception).")) {
        text += RESUBMITTING;
        text += if *added > 0 { " For this file it needs --again too." } else { "" };
    }
    text + &lacking(&uploaded.lacking, &uploaded.suggestions)
}
