//! Why a line is no case, or may not be one.

/// A saved layout holds the names of those that are asked about.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum SkipReason {
    AboveHeader,
    HeaderAgain,
    DeclaredTotal,
    Sum,
    Footer,
    EarlierTry,
    DeletedThere,
    // The rest are asked about.
    PerhapsSum,
    WrongSum,
    SecondHeader,
    OtherShape,
    BelowTable,
    Split,
    Swallowed,
    Shifted,
    CutShort,
    Hidden,
    MergedAmount,
    HasOutcome,
}

use SkipReason::*;

use crate::upload::table::{SPLIT, SWALLOWED};

impl SkipReason {
    pub fn is_doubtful(self) -> bool {
        self as u8 >= PerhapsSum as u8
    }

    pub fn is_total(self) -> bool {
        matches!(self, DeclaredTotal | Sum | PerhapsSum | WrongSum)
    }

    /// The others say nothing of a sender's habits, so no layout answers for them.
    pub fn is_of_shape(self) -> bool {
        self.is_doubtful()
            && !matches!(self, Shifted | CutShort | Hidden | MergedAmount | HasOutcome)
    }

    /// It holds a case, or a part of one.
    pub fn is_damage(self) -> bool {
        matches!(self, Split | Swallowed)
    }

    pub fn sentence(self) -> &'static str {
        match self {
            AboveHeader => "It is above the header.",
            HeaderAgain => "It repeats the header.",
            DeclaredTotal => "The workbook marks it as its table's totals row.",
            Sum => "It adds up the rows above it.",
            Footer => "It is a remark below the table.",
            EarlierTry => "Orchestrator retried it, so another row stands for its item.",
            DeletedThere => "It was deleted in Orchestrator.",
            PerhapsSum => "Its amount is the sum of the rows above it.",
            WrongSum => "It looks like a totals line, but the rows above do not add up to it.",
            SecondHeader => "It is a second header. The rows below it are read by its names.",
            OtherShape => "It is not shaped like the other rows, and may be a heading or a note.",
            BelowTable => "It stands apart, below the table.",
            Split => SPLIT,
            Swallowed => SWALLOWED,
            Shifted => {
                "It ends beyond the last heading, so a separator may have split one of its values."
            }
            CutShort => "It is cut short at the end of the file.",
            Hidden => "It is hidden or filtered out.",
            MergedAmount => "Its amount is merged with the one above, and would count twice.",
            HasOutcome => "Its outcome shows that it was added, or left out, before.",
        }
    }
}
