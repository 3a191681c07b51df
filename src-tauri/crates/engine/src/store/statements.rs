//! Running one statement. One that may change a try must go through `execute`, which forgets what was
//! read ahead.

use sqlx::sqlite::{SqliteArguments, SqliteRow};
use sqlx::{Arguments, Encode, FromRow, SqlSafeStr, Sqlite, Type};

use crate::base::prelude::*;
use crate::store::tx::{Tx, View};

/// The values of a statement's parameters: a tuple of them, or one in brackets.
pub(crate) trait Parameters {
    fn bound(self) -> Result<SqliteArguments>;
}

macro_rules! tuples {
    () => {
        impl Parameters for () {
            fn bound(self) -> Result<SqliteArguments> {
                Ok(SqliteArguments::default())
            }
        }
    };
    ($first:ident $($rest:ident)*) => {
        #[allow(non_snake_case, reason = "each value is named after its type")]
        impl<'q, $first: Encode<'q, Sqlite> + Type<Sqlite>, $($rest: Encode<'q, Sqlite> + Type<Sqlite>),*>
            Parameters for ($first, $($rest,)*)
        {
            fn bound(self) -> Result<SqliteArguments> {
                let (($first, $($rest,)*), mut all) = (self, SqliteArguments::default());
                all.add($first)$(.and(all.add($rest)))*.map_err(Error::storage)?;
                Ok(all)
            }
        }
        tuples!($($rest)*);
    };
}
tuples!(A B C D E F G H I J K L M N);

impl<'q, T: Encode<'q, Sqlite> + Type<Sqlite>> Parameters for [T; 1] {
    fn bound(self) -> Result<SqliteArguments> {
        <(T,)>::from(self).bound()
    }
}

pub(crate) trait Record: for<'r> FromRow<'r, SqliteRow> + Send + Unpin {}
impl<T: for<'r> FromRow<'r, SqliteRow> + Send + Unpin> Record for T {}

/// What one column holds.
pub(crate) trait Scalar:
    for<'r> sqlx::Decode<'r, Sqlite> + Type<Sqlite> + Send + Unpin
{
}
impl<T: for<'r> sqlx::Decode<'r, Sqlite> + Type<Sqlite> + Send + Unpin> Scalar for T {}

impl View {
    pub(crate) async fn rows<T: Record>(
        &mut self,
        sql: impl SqlSafeStr,
        with: impl Parameters,
    ) -> Result<Vec<T>> {
        let query = sqlx::query_as_with(sql, with.bound()?);
        Ok(query.fetch_all(self.db_keeping_read_ahead().await?).await?)
    }

    /// The first row, if there is any.
    pub(crate) async fn optional_row<T: Record>(
        &mut self,
        sql: impl SqlSafeStr,
        with: impl Parameters,
    ) -> Result<Option<T>> {
        let query = sqlx::query_as_with(sql, with.bound()?);
        Ok(query.fetch_optional(self.db_keeping_read_ahead().await?).await?)
    }

    pub(crate) async fn row<T: Record>(
        &mut self,
        sql: impl SqlSafeStr,
        with: impl Parameters,
    ) -> Result<T> {
        Ok(self.optional_row(sql, with).await?.ok_or(sqlx::Error::RowNotFound)?)
    }

    /// These three give the first column.
    pub(crate) async fn values<T: Scalar>(
        &mut self,
        sql: impl SqlSafeStr,
        with: impl Parameters,
    ) -> Result<Vec<T>> {
        Ok(self.rows(sql, with).await?.into_iter().map(|(value,)| value).collect())
    }

    pub(crate) async fn optional_value<T: Scalar>(
        &mut self,
        sql: impl SqlSafeStr,
        with: impl Parameters,
    ) -> Result<Option<T>> {
        Ok(self.optional_row(sql, with).await?.map(|(value,)| value))
    }

    pub(crate) async fn value<T: Scalar>(
        &mut self,
        sql: impl SqlSafeStr,
        with: impl Parameters,
    ) -> Result<T> {
        self.row(sql, with).await.map(|(value,)| value)
    }

    pub(crate) async fn exists(
        &mut self,
        sql: impl SqlSafeStr,
        with: impl Parameters,
    ) -> Result<bool> {
        Ok(self.optional_row::<()>(sql, with).await?.is_some())
    }
}

impl Tx {
    /// Gives how many rows it changed.
    pub(crate) async fn execute_counting(
        &mut self,
        sql: impl SqlSafeStr,
        with: impl Parameters,
    ) -> Result<u64> {
        let query = sqlx::query_with(sql, with.bound()?);
        Ok(query.execute(self.db().await?).await?.rows_affected())
    }

    pub(crate) async fn execute(
        &mut self,
        sql: impl SqlSafeStr,
        with: impl Parameters,
    ) -> Result<()> {
        self.execute_counting(sql, with).await.map(drop)
    }
}
