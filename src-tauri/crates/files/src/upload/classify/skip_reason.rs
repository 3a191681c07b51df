//! Why a line is no case, or may not be one.

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum SkipReason {
    Sum,
    Footer,
    HeaderAgain,
    EarlierTry,
    DeletedThere,
    // The rest cannot be proved.
    /// It adds up, as a case may by chance. A proved sum elsewhere in the file confirms it.
    PerhapsSum,
    /// It adds up, but has a name of its own. Only the file's closing total confirms it.
    SumOrName,
    WrongSum,
    AfterTotal,
    HasOutcome,
    MergedAmount,
    Hidden,
    CutShort,
    Lone,
    SecondHeader,
}

impl SkipReason {
    pub fn is_doubtful(self) -> bool {
        use SkipReason::*;
        !matches!(self, Sum | Footer | HeaderAgain | EarlierTry | DeletedThere)
    }

    pub fn is_totals(self) -> bool {
        matches!(self, Self::Sum | Self::PerhapsSum | Self::SumOrName | Self::WrongSum)
    }

    pub fn reason(self) -> &'static str {
        match self {
            Self::Sum => "It adds up the rows above it.",
            Self::Footer => "It stands alone below the table.",
            Self::HeaderAgain => "It repeats the header.",
            Self::EarlierTry => "Orchestrator retried it, so another row stands for its item.",
            Self::DeletedThere => "It was deleted in Orchestrator.",
            Self::PerhapsSum | Self::SumOrName => "Its amount is the sum of the rows above it.",
            Self::WrongSum => {
                "It looks like a totals line, but the rows above do not add up to it."
            }
            Self::AfterTotal => "It stands below the totals line.",
            Self::HasOutcome => "Its outcome shows that it was added, or left out, before.",
            Self::MergedAmount => "Its amount is merged with the one above, and would count twice.",
            Self::Hidden => "It is hidden or filtered out.",
            Self::CutShort => "It is cut short at the end of the file.",
            Self::Lone => "It lacks most of what the other rows have.",
            Self::SecondHeader => "It looks like a second line of the header.",
        }
    }
}
