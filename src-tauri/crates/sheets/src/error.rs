pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, Clone, PartialEq, thiserror::Error)]
pub enum Error {
    #[error("line {line} is not {encoding} text. Choose the encoding that the file was saved in")]
    Encoding { line: u32, encoding: &'static str },
    #[error("{0}")]
    TooLarge(String),
    #[error("{0}")]
    Unusable(String),
}

impl Error {
    pub(crate) fn unusable(cause: impl ToString) -> Self {
        Self::Unusable(cause.to_string())
    }

    pub(crate) fn damaged(cause: impl std::fmt::Display) -> Self {
        Self::Unusable(format!("it is damaged, or is not a spreadsheet ({cause})"))
    }
}

impl From<std::io::Error> for Error {
    fn from(error: std::io::Error) -> Self {
        error.downcast().unwrap_or_else(Self::unusable)
    }
}
