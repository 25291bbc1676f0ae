//! Mails, database pages and fixed tables.

mod codes;
mod jpeg;
mod page;
mod page_list;
mod speech;
mod tables;

use discdig_core::Family;

/// The formats and surveys of this module.
pub static FAMILY: Family = Family {
    formats: &[&page::UML, &page_list::UML_LIST, &speech::UMN_EVENT, &tables::TABLE, &jpeg::JPEG],
    surveys: &[],
};
