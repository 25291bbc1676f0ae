//! Every class as JSON, under the keys of the Python extractor's `class_map.py` and a few that it lacks.

use std::collections::BTreeSet;
use std::sync::Arc;

use discdig_core::media::{Syntax, Text};
use discdig_core::{Error, Media, Node, Result, Scope, Survey, Surveyed, View};
use discdig_jvm::{Access, Class, ClassLayer, Constant};
use serde::Serialize;
use serde_json::Value;

use super::volume::CLASS_STUB;

/// The flags that `flags` may list, in its order. The others have keys of their own.
const FLAGS: [(Access, &str); 7] = [
    (Access::PUBLIC, "public"),
    (Access::PRIVATE, "private"),
    (Access::PROTECTED, "protected"),
    (Access::STATIC, "static"),
    (Access::FINAL, "final"),
    (Access::INTERFACE, "interface"),
    (Access::ABSTRACT, "abstract"),
];

pub enum Content {
    Class(Arc<Class>),
    Stub,
    Broken(Error),
}

/// The name of each file and what it holds.
pub struct ClassMap(Vec<Surveyed<(String, Content)>>);

#[derive(Serialize, Default)]
struct Document<'a> {
    classes: Vec<ClassEntry<'a>>,
    stubs: Vec<Other<'a>>,
    errors: Vec<Other<'a>>,
    total_files: usize,
}

#[derive(Serialize)]
struct Other<'a> {
    file: &'a str,
    path: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    error: Option<String>,
}

#[derive(Serialize)]
struct ClassEntry<'a> {
    file: &'a str,
    path: &'a str,
    class_name: &'a str,
    super_class: Option<&'a str>,
    interfaces: &'a [Arc<str>],
    flags: Vec<&'static str>,
    source_file: Option<&'a str>,
    fields: Vec<FieldEntry<'a>>,
    methods: Vec<MethodEntry<'a>>,
    inner_classes: Vec<InnerEntry<'a>>,
    referenced_classes: BTreeSet<&'a str>,
    string_literals: BTreeSet<&'a str>,
    member_refs: BTreeSet<String>,
    minor: u16,
    major: u16,
    size: usize,
}

#[derive(Serialize)]
struct FieldEntry<'a> {
    name: &'a str,
    descriptor: &'a str,
    flags: Vec<&'static str>,
    const_value: Value,
    is_synthetic: bool,
}

#[derive(Serialize)]
struct MethodEntry<'a> {
    name: &'a str,
    descriptor: &'a str,
    flags: Vec<&'static str>,
    /// The length of the whole `Code` attribute.
    code_bytes: Option<usize>,
    instruction_bytes: Option<usize>,
    first_line: Option<u16>,
    is_native: bool,
}

#[derive(Serialize)]
struct InnerEntry<'a> {
    inner: &'a str,
    outer: Option<&'a str>,
    name: Option<&'a str>,
}

fn flags(access: Access) -> Vec<&'static str> {
    FLAGS.into_iter().filter(|&(flag, _)| access.has(flag)).map(|(_, name)| name).collect()
}

fn value(constant: Constant<'_>) -> Value {
    match constant {
        Constant::Int(value) => value.into(),
        Constant::Long(value) => value.into(),
        Constant::Float(value) => f64::from(value).into(),
        Constant::Double(value) => value.into(),
        Constant::String { text, .. } => text.into(),
        _ => Value::Null,
    }
}

impl<'a> ClassEntry<'a> {
    fn new(file: &'a str, path: &'a str, class: &'a Class) -> Self {
        let fields = class.fields.iter().map(|field| FieldEntry {
            name: &field.name,
            descriptor: &field.descriptor,
            flags: flags(field.access),
            const_value: field
                .constant
                .and_then(|index| class.pool.get(index).ok())
                .map_or(Value::Null, value),
            is_synthetic: field.access.has(Access::SYNTHETIC),
        });
        let methods = class.methods.iter().map(|method| MethodEntry {
            name: &method.name,
            descriptor: &method.descriptor,
            flags: flags(method.access),
            code_bytes: method.code.as_ref().map(|code| code.attribute_length),
            instruction_bytes: method.code.as_ref().map(|code| code.bytes.len()),
            first_line: method.code.as_ref().and_then(|code| code.line_at(0)),
            is_native: method.access.has(Access::NATIVE),
        });
        let inner_classes = class.inner_classes.iter().map(|row| InnerEntry {
            inner: &row.inner,
            outer: row.outer.as_deref(),
            name: row.name.as_deref(),
        });
        let (mut referenced_classes, mut string_literals) = (BTreeSet::new(), BTreeSet::new());
        let mut member_refs = BTreeSet::new();
        for (_, constant) in class.pool.iter() {
            match constant {
                Constant::Class(name) if name != &*class.name => referenced_classes.insert(name),
                Constant::String { text, .. } if !text.is_empty() => string_literals.insert(text),
                Constant::Field(member) | Constant::Method(member) | Constant::InterfaceMethod(member) => {
                    member_refs.insert(format!("{}.{}", member.class, member.name))
                }
                _ => continue,
            };
        }
        Self {
            file,
            path,
            class_name: &class.name,
            super_class: class.superclass.as_deref(),
            interfaces: &class.interfaces,
            flags: flags(class.access),
            source_file: class.source_file.as_deref(),
            fields: fields.collect(),
            methods: methods.collect(),
            inner_classes: inner_classes.collect(),
            referenced_classes,
            string_literals,
            member_refs,
            minor: class.version.minor,
            major: class.version.major,
            size: class.length,
        }
    }
}

impl Survey for ClassMap {
    const SUBJECTS: &'static [&'static str] = &["class", "class-stub"];
    const VIEWS: &'static [View] = &[View::new("class-map", "every class's members and references, as JSON")];
    type Summary = (String, Content);

    fn summarise(node: &Node) -> Result<Option<Self::Summary>> {
        let content = match (node.layer::<ClassLayer>().map(ClassLayer::class), node.failure()) {
            (Some(Ok(class)), _) => Content::Class(class),
            (Some(Err(error)), _) => {
                node.salvage::<()>(Err(error.clone()))?;
                Content::Broken(error)
            }
            (None, Some(error)) => Content::Broken(error.clone()),
            (None, None) if node.is(CLASS_STUB.id) => Content::Stub,
            (None, None) => return Ok(None),
        };
        Ok(Some((node.name().to_owned(), content)))
    }

    fn merge(files: Vec<Surveyed<Self::Summary>>) -> Self {
        Self(files)
    }

    fn render(&self, _: &Scope, _: &str) -> Result<Media> {
        let mut document = Document { total_files: self.0.len(), ..Document::default() };
        for Surveyed { path, summary: (file, content), .. } in &self.0 {
            match content {
                Content::Class(class) => document.classes.push(ClassEntry::new(file, path, class)),
                Content::Stub => document.stubs.push(Other { file, path, error: None }),
                Content::Broken(error) => {
                    document.errors.push(Other { file, path, error: Some(error.to_string()) })
                }
            }
        }
        let json = serde_json::to_string_pretty(&document)
            .map_err(|error| Error::unsupported(format!("the class map cannot be written: {error}")))?;
        Ok(Text::new(Syntax::Json, json + "\n").into())
    }
}
