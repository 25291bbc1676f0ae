//! Facts as an indented list.

use discdig::{Facts, Result};

use super::Printer;

impl Printer {
    /// The plain facts as two columns, then each list of records as a table.
    pub fn facts(&mut self, facts: &Facts) -> Result<()> {
        let (plain, lists) = facts.tables();
        if !plain.rows.is_empty() {
            self.line("")?;
            self.columns(&plain, false, "")?;
        }
        lists.iter().try_for_each(|(name, table)| self.section(name, table))
    }
}
