//! A report as files: `index.html`, the pages of its long lists, `report.md` and `report.json`.

mod book;
mod chapters;
mod front;
mod markdown;
mod places;

use book::Book;
pub use book::write_style;
use discdig::jobs::report::Report;
use discdig::output::Output;
use discdig::{Error, Result};
use maud::html;
use places::{Places, Script};
use rayon::prelude::*;

use super::code::Code;
use super::collection::Collection;
use super::paging::{LINES, Paging};
use super::{Links, encoded, frame, sector_map};
use crate::print::markdown::{Document, escaped};

pub const ONLY_LIGHT_ASSETS: &str = "The input is over 1 GiB, so only pictures and scripts were converted; --all-assets adds sound, film and models.";
const MAP_PICTURE: &str = "pages/sector-map.svg";

/// Writes the report on one disc, folder or file.
pub fn write(report: &Report, output: &Output) -> Result<()> {
    let places = Places::of(report);
    let chapters = chapters::of(report, &places);
    let book = Book { name: &report.name, front: front::parts(report).collect(), chapters, output };
    let lists = || {
        // The tree always has its pages, since links lead to its rows there.
        book.write_chapters(|chapter| chapter.goes_on() || chapter.slug == places::FILES)?;
        places.scripts.par_iter().try_for_each(|script| write_script(&book, script, &places))
    };
    let documents = || {
        if report.map.owners.sectors > 0 {
            book::put(output, MAP_PICTURE, &sector_map::picture(&report.map.owners).into_string())?;
        }
        book::write_documents(output, report, &markdown::of(report))
    };
    let (lists, documents) = rayon::join(lists, documents);
    lists.and(documents)?;
    book.write_index(front::of(report, &places))
}

/// A script is read back from `assets/`, so that the examination need not hold them all.
fn write_script(book: &Book<'_>, script: &Script<'_>, places: &Places<'_>) -> Result<()> {
    let Some(slug) = &script.slug else { return Ok(()) };
    let file = book.output.root().join(script.file);
    let text = std::fs::read_to_string(&file).map_err(|error| Error::output(&file, error))?;
    let (code, href) = (Code::new(&text, script.syntax), |page| book::page(slug, page));
    (1..=Paging::new(1, LINES, code.len()).pages()).try_for_each(|page| {
        let paging = Paging::new(page, LINES, code.len());
        let pager = paging.links(href);
        let main = html! {
            (frame::title(script.name, html! { a href=(encoded(script.file)) { "The file itself" } }))
            (pager) (code.show(paging.range(), "", &|line| href(line.div_ceil(LINES)), places)) (pager)
        };
        book.write(&href(page), script.name, "scripts", main)
    })
}

struct Nowhere;

impl Links for Nowhere {
    fn node(&self, _: &str, _: Option<u64>) -> Option<String> {
        None
    }
}

/// Writes the report on a catalogue.
pub fn write_collection(collection: &Collection, output: &Output) -> Result<()> {
    let (name, chapters) = (&collection.name, collection.chapters(&Nowhere));
    let book = Book { name, front: vec![("main", "Summary")], chapters, output };
    book.write_chapters(|chapter| chapter.goes_on())?;
    let mut document = Document::default();
    document.paragraph(&format!("# {}", escaped(name)));
    for (title, _, table) in collection.tables() {
        document.table(title, &table, super::paging::ROWS);
    }
    book::write_documents(output, collection, &document.0)?;
    book.write_index(collection.summary())
}
