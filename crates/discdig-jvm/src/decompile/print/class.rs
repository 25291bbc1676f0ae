//! Classes, fields and the headings of methods.

use discdig_core::Finding;

use super::Printer;
use super::locals::Scribe;
use crate::decompile::expr::{Exprs, OBJECT, VOID};
use crate::decompile::lift::literal;
use crate::decompile::members::{Members, Routine, hidden_parameters, is_shown, signature};
use crate::decompile::{Body, Refusal};
use crate::{Access, Class, Constant, Field, Method, Type, listing};

/// `ACC_ANNOTATION` and `ACC_ENUM`.
const NEWER_KINDS: Access = Access(0x6000);
/// How deep classes may nest.
const DEEPEST_CLASS: usize = 8;

impl<'a> Printer<'a> {
    /// Whether `class` may be written here, which it then must be.
    pub(super) fn claim(&mut self, class: &'a Class) -> bool {
        self.classes.len() < DEEPEST_CLASS && self.written.insert(&class.name)
    }

    pub(super) fn declaration(&mut self, class: &'a Class) {
        self.written.insert(&class.name);
        if class.access.has(NEWER_KINDS) {
            let message = format!(
                "{:?} is an enum or an annotation, and is shown as the class that it compiles to",
                class.name
            );
            self.comment_line(&message);
            self.findings.push(Finding::unsupported("class.not-decompiled", message));
        }
        let is_interface = class.access.has(Access::INTERFACE);
        let access = match class.nesting().filter(|_| !self.classes.is_empty()) {
            Some(row) if self.library.is_local(&class.name) => {
                row.access.without(Access::PRIVATE | Access::STATIC)
            }
            Some(row) => row.access,
            None => class.access,
        };
        self.begin(None);
        self.modifiers(if is_interface { access.without(Access::ABSTRACT | Access::STATIC) } else { access });
        self.put(if is_interface { "interface " } else { "class " });
        self.put_name(self.imports.short(&class.name));
        self.clause(" extends ", class.superclass.as_deref().filter(|&name| Some(name) != OBJECT.class()));
        self.clause(
            if is_interface { " extends " } else { " implements " },
            class.interfaces.iter().map(|name| &**name),
        );
        self.class_body(class);
        self.end("");
    }

    /// Writes from the opening brace to the closing one.
    pub(super) fn class_body(&mut self, class: &'a Class) {
        self.open();
        self.classes.push(class);
        for (_, constant) in class.pool.iter() {
            if let Constant::Field(field) = constant {
                self.field_names.insert(field.name);
            }
        }
        let members = Members::new(self.library, class);
        class
            .fields
            .iter()
            .filter(|field| is_shown(field))
            .for_each(|field| self.field(class, field, &members));
        // The static initialiser runs after those of the fields, and reads best next to them.
        let (initialisers, others): (Vec<_>, Vec<_>) =
            members.methods.iter().partition(|routine| &*routine.method.name == "<clinit>");
        let constructors = others.iter().filter(|routine| &*routine.method.name == "<init>").count();
        initialisers
            .into_iter()
            .chain(others)
            .for_each(|routine| self.method(class, routine, constructors == 1));
        let mut nested: Vec<_> = self.library.nested_in(&class.name).collect();
        nested.sort_by_key(|nested| (self.library.is_local(&nested.name), first_line(nested)));
        for nested in nested {
            // An empty anonymous class only tells a private constructor from its stand-in.
            let is_tag = self.library.is_local(&nested.name) && nested.methods.is_empty();
            if !is_tag && self.claim(nested) {
                self.gap();
                if self.library.is_local(&nested.name) {
                    self.comment_line("Declared inside a method, and not created by any that is shown.");
                }
                self.declaration(nested);
            }
        }
        self.classes.pop();
        self.close();
    }

    /// Stands for the body of an anonymous class, with something that does not compile.
    pub(super) fn missing_body(&mut self, class: &str) {
        self.put(" { ... }");
        let message = format!("the anonymous class {class:?} is missing, or is created in two places");
        self.comments.push(message.clone());
        self.findings.push(Finding::unsupported("class.not-decompiled", message));
    }

    fn modifiers(&mut self, access: Access) {
        self.out.extend(access.keywords().flat_map(|keyword| [keyword, " "]));
    }

    fn clause(&mut self, keyword: &str, classes: impl IntoIterator<Item = &'a str>) {
        for (index, class) in classes.into_iter().enumerate() {
            self.put(if index == 0 { keyword } else { ", " });
            self.put_class(class);
        }
    }

    fn field(&mut self, class: &'a Class, field: &'a Field, members: &Members<'a>) {
        let ty = Type::parse(&field.descriptor).unwrap_or(OBJECT);
        let initialiser = members.initialisers.get(&*field.name);
        self.begin(initialiser.and_then(|initialiser| initialiser.line));
        self.modifiers(if class.access.has(Access::INTERFACE) { Access::default() } else { field.access });
        self.put_type(ty);
        self.put(" ");
        self.put_name(&field.name);
        // The JVM ignores the constant of an instance field, which its constructors set.
        let constant = field.constant.filter(|_| field.access.has(Access::STATIC | Access::FINAL));
        let constant = constant.and_then(|index| literal(&class.pool, class.pool.get(index).ok()?));
        let mut exprs = Exprs::default();
        if let Some(initialiser) = initialiser
            && let Some(Ok(body)) = &members.methods[initialiser.method].body
        {
            Scribe::new(self, body, VOID).initialiser(initialiser.value, ty);
        } else if let Some(Ok(value)) = constant.map(|(expr, ty)| exprs.add(expr, ty)) {
            Scribe::new(self, &Body { exprs, variables: Vec::new(), statements: Vec::new() }, VOID)
                .initialiser(value, ty);
        }
        self.end(";");
    }

    fn method(&mut self, class: &'a Class, routine: &Routine<'a>, is_only_constructor: bool) {
        let Routine { method, body } = routine;
        let (signature, hidden) =
            (signature(&method.descriptor), hidden_parameters(self.library, method.reference(class)));
        let is_constructor = &*method.name == "<init>";
        let is_anonymous =
            is_constructor && self.classes.len() > 1 && class.nesting().is_some_and(|row| row.name.is_none());
        let bare = Body::of_parameters(signature);
        let own = body.as_ref().and_then(|body| body.as_ref().ok());
        let mut scribe = Scribe::new(self, own.unwrap_or(&bare), signature.result);
        let mut statements = &scribe.body.statements[..];
        if let Some((first, rest)) = statements.split_first()
            && let Some((called, arguments)) = scribe.body.constructor_call(first)
            && (is_anonymous
                || called.class != &*class.name && scribe.is_plain_super(called, arguments, &hidden))
        {
            statements = rest;
        }
        let visibility = |access: Access| access.0 & (Access::PUBLIC | Access::PROTECTED | Access::PRIVATE).0;
        let is_default = is_constructor
            && is_only_constructor
            && hidden.iter().flatten().count() == signature.arity
            && method.throws.is_empty()
            && visibility(method.access)
                == visibility(class.nesting().map_or(class.access, |row| row.access));
        if own.is_some()
            && statements.is_empty()
            && (is_default || is_anonymous || &*method.name == "<clinit>")
        {
            return;
        }

        let scope = scribe.printer.locals.len();
        scribe.printer.gap();
        scribe.printer.begin(None);
        scribe.hide_parameters(&hidden);
        if &*method.name == "<clinit>" {
            scribe.printer.put("static");
        } else if is_anonymous {
            scribe.printer.put("/* initialiser */");
        } else {
            scribe.printer.heading(class, method, signature.result);
            scribe.parameters(
                (0..signature.arity).filter(|&index| hidden.get(index).is_none_or(Option::is_none)),
            );
            scribe.printer.clause(" throws ", method.throws.iter().map(|name| &**name));
        }
        match body {
            None => self.put(";"),
            Some(Ok(_)) if statements.is_empty() => self.put(" {}"),
            Some(Ok(_)) => scribe.block(statements),
            Some(Err(refusal)) => self.refused(class, method, refusal),
        }
        self.end("");
        self.locals.truncate(scope);
    }

    fn heading(&mut self, class: &'a Class, method: &Method, result: Type<'a>) {
        // These bits mark bridges and variable arity on a method.
        let access = method.access.without(Access::VOLATILE | Access::TRANSIENT);
        let is_implied = class.access.has(Access::INTERFACE);
        self.modifiers(if is_implied { access.without(Access::PUBLIC | Access::ABSTRACT) } else { access });
        if &*method.name == "<init>" {
            self.put_name(self.imports.short(&class.name));
        } else {
            self.put_type(result);
            self.put(" ");
            self.put_name(&method.name);
        }
    }

    /// The body of a method that has no source: its bytecode, and a statement that cannot pass for it.
    fn refused(&mut self, class: &Class, method: &Method, refusal: &Refusal) {
        let Some(code) = &method.code else { return };
        self.open();
        self.comment_line(&format!("Not decompiled: {refusal}."));
        listing::code(&class.pool, code).iter().flatten().for_each(|line| self.comment_line(line));
        self.whole_line(match &*method.name {
            "<clinit>" => "if (true) throw new java.lang.Error(\"not decompiled\");",
            _ => "throw new java.lang.Error(\"not decompiled\");",
        });
        self.close();
        let message =
            format!("{:?} is shown as bytecode: {refusal}", format!("{}.{}", class.name, method.name));
        self.findings.push(match refusal {
            Refusal::Damaged(_) => Finding::damage("class.damaged", message),
            _ => Finding::unsupported("class.not-decompiled", message),
        });
    }
}

/// Where `class` stood in its source file.
fn first_line(class: &Class) -> Option<u16> {
    class.methods.iter().flat_map(|method| &method.code).filter_map(|code| code.line_at(0)).min()
}
