//! Counts over a set of classes: what they extend, and which attributes, constants and opcodes they use.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::sync::Arc;

use discdig_core::media::{Part, Table};
use discdig_core::{Media, Node, Result, Scope, Survey, Surveyed, View, row};
use discdig_jvm::{Access, Class, ClassLayer, Constant, Version, mnemonic};

/// How many classes the table of the largest has.
const LARGEST: usize = 20;

/// What is counted in one class.
pub struct Counts {
    superclass: Option<Arc<str>>,
    version: Version,
    size: usize,
    fields: usize,
    methods: usize,
    natives: usize,
    code_bytes: usize,
    attributes: BTreeMap<Arc<str>, usize>,
    constants: BTreeMap<&'static str, usize>,
    opcodes: BTreeMap<u8, usize>,
}

/// The counts of each class; `None` for a stub.
pub struct Census(Vec<Surveyed<Option<Counts>>>);

fn tally<K: Ord>(keys: impl Iterator<Item = K>) -> BTreeMap<K, usize> {
    let mut counts = BTreeMap::new();
    keys.for_each(|key| *counts.entry(key).or_default() += 1);
    counts
}

fn tag_name(constant: Constant<'_>) -> &'static str {
    match constant {
        Constant::Utf8(_) => "Utf8",
        Constant::Int(_) => "Integer",
        Constant::Float(_) => "Float",
        Constant::Long(_) => "Long",
        Constant::Double(_) => "Double",
        Constant::Class(_) => "Class",
        Constant::String { .. } => "String",
        Constant::Field(_) => "Fieldref",
        Constant::Method(_) => "Methodref",
        Constant::InterfaceMethod(_) => "InterfaceMethodref",
        Constant::NameAndType(..) => "NameAndType",
        Constant::CallSite(..) | Constant::Newer(_) => "Java 7 or later",
    }
}

impl Counts {
    fn of(class: &Class) -> Result<Self> {
        let codes = || class.methods.iter().flat_map(|method| &method.code);
        let mut opcodes = [0; 256];
        for code in codes() {
            code.instructions()?.iter().for_each(|instruction| opcodes[usize::from(instruction.opcode)] += 1);
        }
        Ok(Self {
            superclass: class.superclass.clone(),
            version: class.version,
            size: class.length,
            fields: class.fields.len(),
            methods: class.methods.len(),
            natives: class.methods.iter().filter(|method| method.access.has(Access::NATIVE)).count(),
            code_bytes: codes().map(|code| code.bytes.len()).sum(),
            attributes: tally(class.attribute_names.iter().cloned()),
            constants: tally(class.pool.iter().map(|(_, constant)| tag_name(constant))),
            opcodes: (0..=u8::MAX).zip(opcodes).filter(|&(_, count)| count > 0).collect(),
        })
    }
}

impl Census {
    fn classes(&self) -> impl Iterator<Item = (&Surveyed<Option<Counts>>, &Counts)> {
        self.0.iter().filter_map(|file| Some((file, file.summary.as_ref()?)))
    }

    /// Adds up `items` over the distinct classes and over their repeats. The most frequent come first.
    fn sums<K: Ord>(&self, items: impl Fn(&Counts) -> Vec<(K, usize)>) -> Vec<(K, [usize; 2])> {
        let mut sums = BTreeMap::<K, [usize; 2]>::new();
        for (file, counts) in self.classes() {
            for (key, count) in items(counts) {
                sums.entry(key).or_default()[usize::from(file.is_repeat)] += count;
            }
        }
        let mut sums = Vec::from_iter(sums);
        sums.sort_by_key(|(_, [distinct, _])| Reverse(*distinct));
        sums
    }

    fn totals(&self) -> Table {
        let sum = |count: fn(&Counts) -> usize| {
            self.sums(|counts| vec![((), count(counts))]).first().map_or([0; 2], |(_, sums)| *sums)
        };
        let stubs = |is_repeat| {
            self.0.iter().filter(|file| file.summary.is_none() && file.is_repeat == is_repeat).count()
        };
        let totals = [
            ("classes", sum(|_| 1)),
            ("stubs", [false, true].map(stubs)),
            ("fields", sum(|counts| counts.fields)),
            ("methods", sum(|counts| counts.methods)),
            ("native methods", sum(|counts| counts.natives)),
            ("code bytes", sum(|counts| counts.code_bytes)),
            ("bytes", sum(|counts| counts.size)),
        ];
        table("what", totals)
    }

    fn largest(&self) -> Table {
        let mut classes: Vec<_> = self.classes().filter(|(file, _)| !file.is_repeat).collect();
        classes.sort_by_key(|(_, counts)| Reverse(counts.size));
        let rows = classes.into_iter().take(LARGEST).map(|(file, counts)| {
            let constants: usize = counts.constants.values().sum();
            row![&file.path, counts.size, counts.fields, counts.methods, constants, counts.code_bytes]
        });
        Table::new(["path", "size", "fields", "methods", "constants", "code_bytes"], rows)
    }
}

fn table<K: ToString>(heading: &'static str, sums: impl IntoIterator<Item = (K, [usize; 2])>) -> Table {
    let rows = sums
        .into_iter()
        .map(|(key, [distinct, repeats])| row![key.to_string(), distinct, repeats, distinct + repeats]);
    Table::new([heading, "distinct", "repeats", "all"], rows)
}

impl Survey for Census {
    const SUBJECTS: &'static [&'static str] = &["class", "class-stub"];
    const VIEWS: &'static [View] = &[View::new(
        "census",
        "superclasses, attributes, versions, constants, opcodes and the largest classes",
    )];
    const IS_CENSUS: bool = true;
    type Summary = Option<Counts>;

    fn summarise(node: &Node) -> Result<Option<Option<Counts>>> {
        match node.layer::<ClassLayer>() {
            Some(layer) => Ok(Some(Some(Counts::of(&*layer.class()?)?))),
            None => Ok(node.failure().is_none().then_some(None)),
        }
    }

    fn merge(files: Vec<Surveyed<Option<Counts>>>) -> Self {
        Self(files)
    }

    fn render(&self, _: &Scope, _: &str) -> Result<Media> {
        let superclasses =
            self.sums(|counts| counts.superclass.iter().map(|name| (name.clone(), 1)).collect());
        let opcodes = self.sums(|counts| Vec::from_iter(counts.opcodes.clone()));
        let opcodes = opcodes.into_iter().map(|(opcode, sums)| (mnemonic(opcode).unwrap_or("?"), sums));
        Ok(Media::from(vec![
            Part::new("totals", self.totals()),
            Part::new("superclasses", table("superclass", superclasses)),
            Part::new(
                "attributes",
                table("attribute", self.sums(|counts| Vec::from_iter(counts.attributes.clone()))),
            ),
            Part::new("versions", table("version", self.sums(|counts| vec![(counts.version, 1)]))),
            Part::new(
                "constants",
                table("constant", self.sums(|counts| Vec::from_iter(counts.constants.clone()))),
            ),
            Part::new("opcodes", table("opcode", opcodes)),
            Part::new("largest", self.largest()),
        ]))
    }
}
