//! The classes around a class node that its source needs: those nested in it, and its superclasses.

use std::sync::Arc;

use discdig_core::Node;
use rustc_hash::FxHashSet;

use crate::{Class, ClassLayer, Library};

/// The most classes that are read for the source of one.
const MOST_RELATIVES: usize = 4096;

/// The class of this name, if its file lies beside `node`.
fn sibling(node: &Node, name: &str) -> Option<Arc<Class>> {
    let file = node.sibling(&format!("{}.class", name.rsplit('/').next()?)).ok()??;
    file.layer::<ClassLayer>()?.class().ok().filter(|class| *class.name == *name)
}

/// The outermost class whose source holds `class`, as far as their files are there.
pub fn outermost(node: &Node, class: &Arc<Class>) -> Arc<Class> {
    let outer = |class: &Arc<Class>| sibling(node, class.nesting()?.declarer()?);
    std::iter::successors(Some(class.clone()), outer).last().unwrap_or_else(|| class.clone())
}

/// `class`, and the classes beside `node` that it declares or extends, and so on from those.
pub fn library(node: &Node, class: &Arc<Class>) -> Library {
    let mut classes = vec![class.clone()];
    let mut asked = FxHashSet::from_iter([class.name.clone()]);
    for next in 0..MOST_RELATIVES {
        let Some(known) = classes.get(next).cloned() else { break };
        let nested = known.inner_classes.iter().map(|row| &row.inner);
        let names = nested.chain(&known.superclass).filter(|&name| asked.insert(name.clone()));
        classes.extend(names.filter_map(|name| sibling(node, name)));
    }
    classes.into_iter().collect()
}
