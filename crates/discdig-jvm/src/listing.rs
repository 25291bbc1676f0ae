//! The `bytecode` view: a class as a listing, with constants resolved, labels and line numbers.

use std::fmt::Write;

use discdig_core::{Error, Result, text};

use crate::{Access, Class, Code, Constant, Instruction, Op, Pool, literal, mnemonic};

/// Lists `class`. A method that cannot be decoded says so, and its error goes to `report`.
pub fn class(class: &Class, mut report: impl FnMut(Error)) -> String {
    let mut lines = vec![format!("; version {}", class.version)];
    lines.extend(class.source_file.iter().map(|file| format!("; compiled from {file}")));
    let keyword = if class.access.has(Access::INTERFACE) { "interface" } else { "class" };
    lines.push(format!("{}{keyword} {}", modifiers(class.access), class.name));
    lines.extend(class.superclass.iter().map(|name| format!("    extends {name}")));
    lines.extend(class.interfaces.iter().map(|name| format!("    implements {name}")));
    lines.extend(
        class.inner_classes.iter().map(|row| format!("    {}inner {}", modifiers(row.access), row.inner)),
    );
    if !class.fields.is_empty() {
        lines.push(String::new());
    }
    for field in &class.fields {
        let value =
            field.constant.map(|index| format!(" = {}", constant(&class.pool, index))).unwrap_or_default();
        lines.push(format!("{}field {} {}{value}", modifiers(field.access), field.name, field.descriptor));
    }
    for method in &class.methods {
        lines.push(String::new());
        lines.push(format!("{}method {}{}", modifiers(method.access), method.name, method.descriptor));
        lines.extend(method.throws.iter().map(|name| format!("    throws {name}")));
        match method.code.as_ref().map(|body| code(&class.pool, body)) {
            Some(Ok(body)) => lines.extend(body),
            Some(Err(error)) => {
                lines.push(format!("    ; cannot be decoded: {error}"));
                report(error);
            }
            None => {}
        }
    }
    lines.iter().flat_map(|line| [text::escape(line, text::is_control), "\n".into()]).collect()
}

fn modifiers(access: Access) -> String {
    let synthetic = access.has(Access::SYNTHETIC).then_some("synthetic");
    access.keywords().chain(synthetic).flat_map(|word| [word, " "]).collect()
}

/// The lines of one method's body.
pub fn code(pool: &Pool, code: &Code) -> Result<Vec<String>> {
    let instructions = code.instructions()?;
    let jumps = instructions.iter().flat_map(|instruction| instruction.op.targets());
    let guards = code.handlers.iter().flat_map(|row| [row.range.start, row.range.end, row.target]);
    let mut labels: Vec<u16> = jumps.chain(guards).collect();
    labels.sort_unstable();

    let mut lines = vec![format!("    ; stack {}, locals {}", code.max_stack, code.max_locals)];
    let mut current_line = None;
    for instruction in &instructions {
        let Instruction { offset, opcode, ref op } = *instruction;
        if labels.binary_search(&offset).is_ok() {
            lines.push(format!("L{offset}:"));
        }
        let line = code.line_at(offset);
        if std::mem::replace(&mut current_line, line) != line {
            lines.extend(line.map(|line| format!("    ; line {line}")));
        }
        let name = mnemonic(opcode).unwrap_or_default();
        lines.push(match operands(pool, op, name) {
            Some(operands) => format!("    {offset:5}  {name:15} {operands}"),
            None => format!("    {offset:5}  {name}"),
        });
        if let Op::Switch(switch) = op {
            lines.extend(switch.cases.iter().map(|(value, target)| format!("{value:>26} L{target}")));
            lines.push(format!("{:>26} L{}", "default", switch.default));
        }
    }
    if labels.last().is_some_and(|&last| usize::from(last) == code.bytes.len()) {
        lines.push(format!("L{}:", code.bytes.len()));
    }
    for row in &code.handlers {
        let class = row.class.as_deref().unwrap_or("any");
        lines.push(format!(
            "    catch {class} from L{} to L{} at L{}",
            row.range.start, row.range.end, row.target
        ));
    }
    for row in &code.variables {
        let (slot, range) = (row.slot, &row.range);
        lines.push(format!(
            "    ; local {slot} is {} {} from {} to {}",
            row.name, row.descriptor, range.start, range.end
        ));
    }
    Ok(lines)
}

fn operands(pool: &Pool, op: &Op, mnemonic: &str) -> Option<String> {
    Some(match *op {
        // `iload_1` and `iconst_0` say it all.
        Op::Int(_) | Op::Load(..) | Op::Store(..) if mnemonic.contains('_') => return None,
        Op::Int(value) => value.to_string(),
        Op::Load(_, slot) | Op::Store(_, slot) | Op::Ret(slot) => slot.to_string(),
        Op::Increment(slot, amount) => format!("{slot}, {amount}"),
        Op::If(_, _, target) | Op::Goto(target) | Op::Jsr(target) => format!("L{target}"),
        Op::NewArray(base) => base.name().to_owned(),
        Op::NewMultiArray(index, dimensions) => format!("{}, {dimensions}", constant(pool, index)),
        Op::Constant(index) | Op::Get(_, index) | Op::Put(_, index) | Op::Invoke(_, index) => {
            constant(pool, index)
        }
        Op::InvokeDynamic(index) | Op::New(index) | Op::NewObjectArray(index) => constant(pool, index),
        Op::CheckCast(index) | Op::InstanceOf(index) => constant(pool, index),
        _ => return None,
    })
}

fn constant(pool: &Pool, index: u16) -> String {
    let mut out = String::new();
    let _ = match pool.get(index) {
        Ok(Constant::Int(value)) => write!(out, "{value}"),
        Ok(Constant::Long(value)) => write!(out, "{value}L"),
        Ok(Constant::Float(value)) => write!(out, "{value:?}f"),
        Ok(Constant::Double(value)) => write!(out, "{value:?}"),
        Ok(Constant::String { text, utf8 }) => {
            match pool.unpaired(utf8) {
                Some(units) => literal::string(&mut out, units.iter().copied()),
                None => literal::string(&mut out, text.encode_utf16()),
            }
            Ok(())
        }
        Ok(Constant::Utf8(name) | Constant::Class(name)) => write!(out, "{name}"),
        Ok(Constant::Field(field)) => write!(out, "{}.{} {}", field.class, field.name, field.descriptor),
        Ok(Constant::Method(method) | Constant::InterfaceMethod(method)) => {
            write!(out, "{}.{}{}", method.class, method.name, method.descriptor)
        }
        Ok(Constant::NameAndType(name, descriptor) | Constant::CallSite(name, descriptor)) => {
            write!(out, "{name}{descriptor}")
        }
        Ok(Constant::Newer(tag)) => write!(out, "#{index} ; a constant with tag {tag}"),
        Err(error) => write!(out, "#{index} ; {}", error.kind()),
    };
    out
}
