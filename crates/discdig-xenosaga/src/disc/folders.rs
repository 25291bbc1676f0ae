//! Turns a flat list of files and their folders' paths into a tree.

use discdig_core::{Child, limits};
use rustc_hash::FxHashMap;

#[derive(Default)]
struct Folder<'a> {
    items: Vec<Item<'a>>,
    positions: FxHashMap<&'a str, usize>,
}

enum Item<'a> {
    File(Child),
    Folder(&'a str, Folder<'a>),
}

/// Puts each child in the folder whose path, with `/`, comes with it. The order is that of first mention.
pub fn nest<'a>(files: impl Iterator<Item = (&'a str, Child)>) -> Vec<Child> {
    let mut root = Folder::default();
    for (path, file) in files {
        root.add(path.splitn(limits::DEPTH as usize, '/').filter(|name| !name.is_empty()), file);
    }
    root.into_children()
}

impl<'a> Folder<'a> {
    fn add(&mut self, mut path: impl Iterator<Item = &'a str>, file: Child) {
        let Some(name) = path.next() else { return self.items.push(Item::File(file)) };
        let position = *self.positions.entry(name).or_insert_with(|| {
            self.items.push(Item::Folder(name, Self::default()));
            self.items.len() - 1
        });
        if let Item::Folder(_, folder) = &mut self.items[position] {
            folder.add(path, file);
        }
    }

    fn into_children(self) -> Vec<Child> {
        let child = |item| match item {
            Item::File(file) => file,
            Item::Folder(name, folder) => Child::folder(name, folder.into_children()),
        };
        self.items.into_iter().map(child).collect()
    }
}
