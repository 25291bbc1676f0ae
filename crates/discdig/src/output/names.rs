//! File names that every system accepts, and that do not collide.

use std::borrow::Cow;
use std::collections::HashSet;

use discdig_core::{Child, text};

/// Leaves room, under the usual 255 bytes, for an extension and a mark that keeps names apart.
const LONGEST: usize = 200;

/// `name` with whatever Windows, macOS or Linux would refuse written as `%XX`.
pub fn portable(name: &str) -> String {
    let refused = |character| text::is_control(character) || r#"<>:"/\|?*"#.contains(character);
    let mut name = text::escape(name, refused).into_owned();
    name.truncate(name.floor_char_boundary(LONGEST));
    let all = |part: &str| text::escape(part, |_| true).into_owned();
    // Windows drops a last dot or space, which also deals with `.` and `..`.
    if name.ends_with(['.', ' ']) {
        let last = name.split_off(name.len() - 1);
        name += &all(&last);
    }
    match name.is_empty() {
        true => "%00".to_owned(),
        false if is_device(&name) => all(&name[..1]) + &name[1..],
        false => name,
    }
}

/// Whether Windows takes the name for a device, as it does with any extension.
fn is_device(name: &str) -> bool {
    let stem = name.split('.').next().unwrap_or_default().trim_end().to_ascii_uppercase();
    let port = stem.strip_prefix("COM").or_else(|| stem.strip_prefix("LPT"));
    matches!(&*stem, "CON" | "PRN" | "AUX" | "NUL" | "CONIN$" | "CONOUT$")
        || port.is_some_and(|digit| digit.chars().count() == 1 && digit.chars().all(char::is_numeric))
}

/// The output names of one node's children, chosen in their order so that threads cannot change them.
#[derive(Default)]
pub(crate) struct Names {
    names: Vec<String>,
    folded: HashSet<String>,
}

impl Names {
    pub fn of(entries: &[Child]) -> Self {
        let mut names = Self::default();
        for (index, entry) in entries.iter().enumerate() {
            let mut name = portable(entry.name.as_str());
            while !names.folded.insert(name.to_lowercase()) {
                name = format!("{name}~{index}");
            }
            names.names.push(name);
        }
        names
    }

    pub fn get(&self, index: usize) -> Option<&str> {
        self.names.get(index).map(String::as_str)
    }

    /// `name.extension`, kept apart from any child that is called so.
    pub fn extended(&self, name: &str, extension: &str) -> String {
        let mut name = Cow::from(name);
        loop {
            let extended = format!("{name}.{extension}");
            if !self.folded.contains(&extended.to_lowercase()) {
                return extended;
            }
            name.to_mut().push('~');
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn refused_names_are_escaped() {
        let names = ["a:b?", "..", "end. ", "con.txt", "Com1", "COM10", "日本語", "a\\b", ""];
        let expected =
            ["a%3Ab%3F", ".%2E", "end.%20", "%63on.txt", "%43om1", "COM10", "日本語", "a%5Cb", "%00"];
        assert_eq!(names.map(portable), expected);
    }

    #[test]
    fn names_that_differ_in_case_stay_apart() {
        let entries = ["Junk", "junk", "a", "A.d"].map(|name| Child::file(name, Default::default()));
        let names = Names::of(&entries);
        assert_eq!([names.get(0), names.get(1)], [Some("Junk"), Some("junk~1")]);
        assert_eq!(names.extended("a", "d"), "a~.d");
    }
}
