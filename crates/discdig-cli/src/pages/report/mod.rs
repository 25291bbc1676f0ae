//! The report as files: `index.html`, the pages of its long lists, `report.md` and `report.json`.

mod chapters;
mod index;
mod markdown;
mod places;

use std::io::Write;

use chapters::Chapter;
use discdig::Result;
use discdig::jobs::report::Report;
use discdig::output::Output;
use maud::{Markup, html};
use places::Places;
use rayon::prelude::*;

use super::frame::{self, Frame};
use super::paging::Paging;
use super::{ICON, SCRIPT, STYLE, sector_map};

pub const ONLY_LIGHT_ASSETS: &str = "The input is over 1 GiB, so only pictures and scripts were converted; --all-assets adds sound, film and models.";
const MAP_PICTURE: &str = "pages/sector-map.svg";

pub fn put(output: &Output, path: &str, text: &str) -> Result<()> {
    output.write(path, |sink| sink.write_all(text.as_bytes())).map(drop)
}

/// Writes the files that every page loads.
pub fn write_style(output: &Output) -> Result<()> {
    let files = [("style.css", STYLE), ("script.js", SCRIPT), ("icon.svg", ICON)];
    files.into_iter().try_for_each(|(name, text)| put(output, &format!("pages/{name}"), text))
}

/// Writes the pages. The index comes last, so that a folder which has one is whole.
pub fn write(report: &Report, output: &Output) -> Result<()> {
    let places = Places::of(report);
    let chapters = chapters::of(report, &places);
    let site = Site { report, chapters: &chapters, places: &places };
    let lists = || {
        let pages = chapters.iter().filter(|chapter| chapter.has_pages());
        let pages =
            pages.flat_map(|chapter| (1..=chapter.paging(1).pages()).map(move |page| (chapter, page)));
        pages
            .collect::<Vec<_>>()
            .into_par_iter()
            .try_for_each(|(chapter, page)| site.write_page(chapter, page, output))?;
        places.scripts.par_iter().try_for_each(|script| site.write_script(script, output))
    };
    let documents = || {
        output.write("report.json", |sink| {
            // The serialiser writes a few bytes at a time, which is slow through `dyn`.
            let mut buffered = std::io::BufWriter::new(sink);
            serde_json::to_writer(&mut buffered, report)?;
            buffered.write_all(b"\n").and_then(|()| buffered.flush())
        })?;
        if report.map.owners.sectors > 0 {
            put(output, MAP_PICTURE, &sector_map::picture(&report.map.owners).into_string())?;
        }
        put(output, "report.md", &markdown::of(report))
    };
    let (lists, documents) = rayon::join(lists, documents);
    lists.and(documents)?;
    put(output, "index.html", &site.framed(&report.name, None, "", index::of(&site)))
}

struct Site<'a> {
    report: &'a Report,
    chapters: &'a [Chapter<'a>],
    places: &'a Places<'a>,
}

impl Site<'_> {
    fn framed(&self, title: &str, below_top: Option<&str>, current: &str, main: Markup) -> String {
        let side = html! {
            nav.contents aria-label="Contents" { ul {
                @for (slug, title) in index::parts(self.report) { li { a href={ "index.html#" (slug) } { (title) } } }
                @for chapter in self.chapters {
                    li { a href={ "index.html#" (chapter.slug) } aria-current=[(chapter.slug == current).then_some("page")] {
                        (chapter.title) span.count { (discdig::text::grouped(chapter.items as u64)) }
                    } }
                }
                li { a href="index.html#hashes" { "Hash lists" } }
            } }
        };
        let bar = html! { nav.crumbs aria-label="Report" { a href="index.html" { "Report on " (self.report.name) } } };
        Frame { title, shared: "pages/", below_top, home: "index.html", bar, side }.around(main)
    }

    fn write_page(&self, chapter: &Chapter<'_>, page: usize, output: &Output) -> Result<()> {
        let (paging, path) = (chapter.paging(page), places::page(&chapter.slug, page));
        let pager = paging.links(|page| places::page(&chapter.slug, page));
        let main = html! {
            (frame::title(&chapter.title, html! { (chapter.about) })) (pager) ((chapter.show)(paging.range(), &path)) (pager)
        };
        put(output, &path, &self.framed(&chapter.title, Some(&path), &chapter.slug, main))
    }

    /// A script is read back from `assets/`, so that the examination need not hold them all.
    fn write_script(&self, script: &places::Script<'_>, output: &Output) -> Result<()> {
        let Some(slug) = &script.slug else { return Ok(()) };
        let file = output.root().join(script.file);
        let text = std::fs::read_to_string(&file).map_err(|error| discdig::Error::output(&file, error))?;
        let code = super::code::Code::new(&text, script.syntax);
        let lines = super::paging::LINES;
        (1..=Paging::new(1, lines, code.len()).pages()).try_for_each(|page| {
            let (paging, path) = (Paging::new(page, lines, code.len()), places::page(slug, page));
            let pager = paging.links(|page| places::page(slug, page));
            let page_of = |line: usize| places::page(slug, line.div_ceil(lines));
            let main = html! {
                (frame::title(script.name, html! { a href=(super::encoded(script.file)) { "The file itself" } }))
                (pager) (code.show(paging.range(), "", &page_of, self.places)) (pager)
            };
            put(output, &path, &self.framed(script.name, Some(&path), "scripts", main))
        })
    }
}
