//! Joins the engine's native functions with the methods that the library declares and the scripts call.

use std::collections::BTreeMap;
use std::sync::Arc;

use discdig_core::media::{Cell, Table};
use discdig_core::{Media, Node, Result, Scope, Survey, Surveyed, View, row};
use discdig_jvm::Access;

use super::calls::{self, Callee, ENGINE};
use super::volume::Volume;
use crate::disc::elf::Elf;

const PREFIX: &str = "Java_xeno_";

/// What one node, or all of them, has of each side.
#[derive(Default)]
pub struct Natives {
    /// The address of each function.
    symbols: BTreeMap<String, u32>,
    methods: BTreeMap<Arc<Callee>, Method>,
}

#[derive(Clone, Copy, Default)]
struct Method {
    /// `None` unless the library declares it.
    is_native: Option<bool>,
    calls: usize,
    volumes: usize,
}

/// The two symbols that the engine looks for, in its order. They differ only in what stands for an array.
fn manglings(Callee { class, name, descriptor }: &Callee) -> [String; 2] {
    let arguments = descriptor.trim_start_matches('(').split(')').next().unwrap_or_default();
    let symbol = format!("Java_{class}_{name}__{arguments}").replace(['/', ';'], "_");
    ["a", "_"].map(|array| symbol.replace('[', array))
}

impl Natives {
    fn of_volume(node: &Node, volume: &Volume) -> Self {
        let mut methods = BTreeMap::<_, Method>::new();
        for call in calls::of(node, volume, |callee| callee.name != "<init>") {
            let method = methods.entry(call.callee).or_default();
            (method.calls, method.volumes) = (method.calls + 1, 1);
        }
        let library = volume
            .classes(node)
            .iter()
            .map(|member| &member.class)
            .filter(|class| class.name.starts_with(ENGINE));
        for (class, method) in
            library.flat_map(|class| class.methods.iter().map(move |method| (class, method)))
        {
            let [class, name, descriptor] =
                [&class.name, &method.name, &method.descriptor].map(|text| text.to_string());
            methods.entry(Callee { class, name, descriptor }.into()).or_default().is_native =
                Some(method.access.has(Access::NATIVE));
        }
        Self { methods, ..Self::default() }
    }
}

impl Survey for Natives {
    const SUBJECTS: &'static [&'static str] = &["fl00", "elf"];
    const VIEWS: &'static [View] =
        &[View::new("natives", "the engine's native functions, joined with their declarations and calls")];
    type Summary = Self;

    fn summarise(node: &Node) -> Result<Option<Self>> {
        let Some(elf) = node.layer::<Elf>() else {
            return Ok(Volume::of(node).map(|volume| Self::of_volume(node, volume)));
        };
        let natives = elf
            .symbols()?
            .into_iter()
            .filter(|symbol| symbol.is_function() && symbol.name.starts_with(PREFIX));
        let symbols: BTreeMap<_, _> = natives.map(|symbol| (symbol.name, symbol.address)).collect();
        Ok((!symbols.is_empty()).then(|| Self { symbols, ..Self::default() }))
    }

    fn merge(parts: Vec<Surveyed<Self>>) -> Self {
        let mut all = Self::default();
        for Self { symbols, methods } in parts.into_iter().map(|part| part.summary) {
            all.symbols.extend(symbols);
            for (callee, Method { is_native, calls, volumes }) in methods {
                let sum = all.methods.entry(callee).or_default();
                *sum = Method {
                    is_native: sum.is_native.or(is_native),
                    calls: sum.calls + calls,
                    volumes: sum.volumes + volumes,
                };
            }
        }
        all
    }

    fn render(&self, _: &Scope, _: &str) -> Result<Media> {
        let hex = |address: u32| Cell::Hex(address.into());
        let (mut rows, mut unjoined) = (Vec::new(), self.symbols.clone());
        for (callee, method) in self.methods.iter().filter(|(_, method)| method.is_native != Some(false)) {
            let [first, second] = manglings(callee);
            let symbol = if !self.symbols.contains_key(&first) && self.symbols.contains_key(&second) {
                second
            } else {
                first
            };
            let address = self.symbols.get(&symbol).copied();
            unjoined.remove(&symbol);
            let is_declared = method.is_native.is_some();
            let status = match address {
                Some(_) => "joined",
                None if is_declared => "declared-only",
                None => "called-only",
            };
            let Callee { class, name, descriptor } = &**callee;
            rows.push(row![
                symbol,
                status,
                address.map(hex),
                class,
                name,
                descriptor,
                is_declared,
                method.calls,
                method.volumes
            ]);
        }
        rows.extend(unjoined.into_iter().map(|(symbol, address)| {
            row![symbol, "symbol-only", hex(address), Cell::Empty, Cell::Empty, Cell::Empty, false, 0, 0]
        }));
        rows.sort_by_cached_key(|row| row[0].to_string());
        let columns =
            ["symbol", "status", "address", "class", "method", "descriptor", "declared", "calls", "volumes"];
        Ok(Table::new(columns, rows).into())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_array_is_tried_two_ways() {
        let [class, name, descriptor] =
            ["xeno/util/Window", "print", "([Ljava/lang/String;I)V"].map(String::from);
        assert_eq!(
            manglings(&Callee { class, name, descriptor }),
            [
                "Java_xeno_util_Window_print__aLjava_lang_String_I",
                "Java_xeno_util_Window_print___Ljava_lang_String_I"
            ]
        );
    }
}
