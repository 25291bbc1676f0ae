//! The lists of a report. The index shows how each begins, and pages hold the whole of it.

use std::ops::Range;

use discdig::jobs::report::{Block, Content, Exhibit, Report, Section, Shape};
use discdig::jobs::{Level, Record};
use discdig::media::Table;
use discdig::text::grouped;
use maud::{Markup, html};

use super::places::{FILES, Places, name_of};
use crate::pages::code::Code;
use crate::pages::exhibits::{self, Item};
use crate::pages::paging::{Paging, ROWS, TILES};
use crate::pages::table::{self, linked};
use crate::pages::{Links, bytes, capitalised, encoded, heading, language, verdict};
use crate::print::map_tables;

/// Draws a range of the items for the page at a path.
type Show<'a> = Box<dyn Fn(Range<usize>, &str) -> Markup + Sync + 'a>;

pub struct Chapter<'a> {
    pub slug: String,
    pub title: String,
    pub about: String,
    pub items: usize,
    /// How many items the index shows, and how many a page does.
    pub sizes: (usize, usize),
    pub show: Show<'a>,
}

const OF_ROWS: (usize, usize) = (16, ROWS);
const OF_TILES: (usize, usize) = (24, TILES);

impl<'a> Chapter<'a> {
    fn new(
        title: &str,
        about: &str,
        items: usize,
        sizes: (usize, usize),
        show: impl Fn(Range<usize>, &str) -> Markup + Sync + 'a,
    ) -> Self {
        let slug = title.to_lowercase().replace(' ', "-");
        Self { slug, title: title.to_owned(), about: about.to_owned(), items, sizes, show: Box::new(show) }
    }

    fn of_table(title: &str, about: &str, table: Table, places: &'a Places<'_>) -> Self {
        Self::new(title, about, table.rows.len(), OF_ROWS, move |range, _| table::rows(&table, range, places))
    }

    pub fn paging(&self, page: usize) -> Paging {
        Paging::new(page, self.sizes.1, self.items)
    }

    /// The tree always has its pages, since links lead to its rows there.
    pub fn has_pages(&self) -> bool {
        self.items > self.sizes.0 || self.slug == FILES
    }
}

pub fn of<'a>(report: &'a Report, places: &'a Places<'a>) -> Vec<Chapter<'a>> {
    let (findings, kinds) = (&report.verdict.findings, &report.map.kinds);
    let mut chapters = vec![
        Chapter::new(
            "Findings",
            "Damage first, then what cannot be read yet, then what is unusual.",
            findings.len(),
            (12, ROWS),
            |range, _| verdict::findings(&findings[range], places),
        ),
        Chapter::of_table(
            "Unknown files",
            "Files with bytes that no format accounts for, the most first.",
            map_tables::unknown_files(kinds),
            places,
        ),
        Chapter::of_table(
            "Unknown groups",
            "The wholly unknown files, by their first four bytes.",
            map_tables::unknown_groups(kinds),
            places,
        ),
    ];
    chapters.extend(of_assets(report, places));
    chapters.retain(|chapter| chapter.items > 0);
    chapters.extend(report.sections.iter().map(|section| of_section(section, &report.name, places)));
    let about = "Every file, and everything found inside one.";
    chapters.push(Chapter::new("Files", about, places.tree.len(), (30, ROWS), |range, _| {
        tree(places.tree, range)
    }));
    chapters
}

fn item(exhibit: &Exhibit, href: Option<String>) -> Item {
    let file = &exhibit.written.file;
    let name = name_of(file);
    let name = name.rsplit_once('.').map_or(name, |(stem, _)| stem).to_owned();
    match exhibit.shape {
        shape @ Shape::Film { .. } => Item {
            name,
            href: Some(encoded(file)),
            source: exhibit.sheet.as_deref().map(encoded).unwrap_or_default(),
            shape,
        },
        shape => Item { name, href, source: encoded(file), shape },
    }
}

fn of_assets<'a>(report: &'a Report, places: &'a Places<'a>) -> [Chapter<'a>; 5] {
    let chapter = |title, about, sizes, keeps: fn(Shape) -> bool, show: fn(Vec<Item>) -> Markup| {
        let all =
            report.assets.iter().flat_map(|asset| asset.files.iter().map(move |file| (&asset.path, file)));
        let kept: Vec<_> = all.filter(|(_, file)| keeps(file.shape)).collect();
        Chapter::new(title, about, kept.len(), sizes, move |range, _| {
            show(kept[range].iter().map(|(path, file)| item(file, places.node(path, None))).collect())
        })
    };
    let scripts = |range: Range<usize>, _: &str| {
        files(places.scripts[range].iter().map(|script| (script.name, script.href(), bytes(script.size))))
    };
    let others = |items: Vec<Item>| {
        files(items.iter().map(|item| (&*item.name, item.source.clone(), exhibits::measures(item.shape))))
    };
    [
        chapter(
            "Pictures",
            "Choose one to enlarge it.",
            OF_TILES,
            |shape| matches!(shape, Shape::Picture { .. }),
            exhibits::gallery,
        ),
        chapter(
            "Sounds",
            "Decoded to WAV.",
            (8, 100),
            |shape| matches!(shape, Shape::Sound { .. }),
            exhibits::sounds,
        ),
        chapter(
            "Films",
            "Frames from evenly spaced moments. Each name leads to the AVI file.",
            (6, 60),
            |shape| matches!(shape, Shape::Film { .. }),
            exhibits::films,
        ),
        Chapter::new("Scripts", "Source, listings and other text.", places.scripts.len(), OF_ROWS, scripts),
        chapter(
            "Other assets",
            "Tables, models and other files in open formats.",
            OF_ROWS,
            |shape| matches!(shape, Shape::Table { .. } | Shape::File),
            others,
        ),
    ]
}

/// Names, where each leads, and a few words on it.
fn files<'a>(files: impl Iterator<Item = (&'a str, String, String)>) -> Markup {
    html! {
        ul.files { @for (name, href, about) in files {
            li { a href=(href) lang=[language(name)] { (name) } span.quiet { (about) } }
        } }
    }
}

/// Rows, lines or one file: the items that a block adds to its section.
fn length(block: &Block) -> usize {
    match &block.content {
        Content::Table(table) => table.rows.len(),
        Content::Text(text, _) => text.lines().count(),
        Content::File(_) => 1,
    }
}

fn of_section<'a>(section: &'a Section, root: &'a str, places: &'a Places<'a>) -> Chapter<'a> {
    let mut items = 0;
    let blocks: Vec<_> = section
        .blocks
        .iter()
        .map(|block| {
            let start = items;
            items += length(block);
            (start..items, block)
        })
        .collect();
    let picture = |block: &'a Block| match &block.content {
        Content::File(file) if matches!(file.shape, Shape::Picture { .. }) => {
            Some(Item { name: block.path.clone(), ..item(file, places.node(&block.path, None)) })
        }
        _ => None,
    };
    let is_gallery = items > 1 && section.blocks.iter().all(|block| picture(block).is_some());
    // A view in a few parts is a summary, which is of no use cut short.
    let sizes = if is_gallery {
        OF_TILES
    } else if items <= 4 * OF_ROWS.0 {
        (items, ROWS)
    } else {
        OF_ROWS
    };
    let show = move |range: Range<usize>, page: &str| {
        if is_gallery {
            return exhibits::gallery(section.blocks[range].iter().filter_map(picture));
        }
        let shown =
            blocks.iter().enumerate().filter(|(_, (own, _))| own.start < range.end && range.start < own.end);
        html! {
            @if range.is_empty() { p.quiet { "None." } }
            @for (index, (own, block)) in shown {
                @if block.path != root || !block.part.is_empty() {
                    h3 { @if block.path != root { (linked(&block.path, places.node(&block.path, None))) " " } (heading(&block.part)) }
                }
                @let range = range.start.saturating_sub(own.start)..range.end - own.start;
                @match &block.content {
                    Content::Table(table) => (table::rows(table, range, places)),
                    Content::Text(text, syntax) => {
                        (Code::new(text, *syntax).show(range, &format!("{}{index}", section.view), &|_| page.to_owned(), places))
                    }
                    Content::File(file) => @match file.shape {
                        Shape::Picture { .. } => (exhibits::picture(&item(file, None))),
                        Shape::Sound { .. } => (exhibits::sounds([item(file, None)])),
                        Shape::Film { .. } => (exhibits::films([item(file, None)])),
                        _ => p { a href=(encoded(&file.written.file)) { (file.written.file) } },
                    },
                }
            }
        }
    };
    let chapter =
        Chapter::new(&heading(section.view), &format!("{}.", capitalised(section.about)), items, sizes, show);
    Chapter { slug: format!("view-{}", section.view), ..chapter }
}

fn tree(records: &[Record], range: Range<usize>) -> Markup {
    let top = records.first().map_or(0, |record| record.depth);
    html! {
        .scroll tabindex="0" { table.tree {
            thead { tr { th scope="col" { "Name" } th scope="col" { "Format" } th.number scope="col" { "Bytes" } th scope="col" { "SHA-1" } } }
            tbody { @for (row, record) in range.clone().zip(&records[range.clone()]) {
                @let is_folder = record.level == Level::Folder;
                // The first row of a page says where it is.
                @let name = if row == range.start { &record.path } else { record.path.rsplit('/').next().unwrap_or_default() };
                tr id={ "n" (row) } {
                    td.folder[is_folder].member[record.level == Level::Member] data-depth=((record.depth.saturating_sub(top)).min(8))
                        title=(record.path) lang=[language(name)] { (name) @if is_folder { "/" } }
                    td.quiet[record.format.is_none()] { @if !is_folder { (record.format.unwrap_or("unknown")) } }
                    td.number { @if !is_folder { (grouped(record.size)) } }
                    td.hash { @if let Some(sha1) = record.sha1 { (sha1) } }
                }
            } }
        } }
    }
}
