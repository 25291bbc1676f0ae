//! A model's nodes. Their links are known only from a later version of the engine, so they must prove
//! themselves.

use discdig_core::media::Transform;
use discdig_core::{Data, Error, ReadAt, Result, Span, SpanKind};

use super::scene::FIRST_CHUNK;
use crate::assets::chunk::chunks;
use crate::assets::{NodeName, floats};

const TREE_HEADER: u64 = 0xC0;
const NODE: usize = 0x80;

#[derive(Default)]
pub(super) struct Tree {
    pub nodes: Vec<TreeNode>,
    /// Whether the parents are in range, make one tree and agree with the counts of children.
    pub is_linked: bool,
    pub spans: Vec<Span>,
}

pub(super) struct TreeNode {
    pub name: NodeName,
    pub transform: Transform,
    /// In the later engine, the offset of the object that it shows.
    pub object: u64,
    parent: usize,
    children: u16,
}

impl Tree {
    pub fn read(file: &Data) -> Result<Self> {
        // A broken chunk before the tree is a fault of the scene, and is reported there.
        let mut top = chunks(file, FIRST_CHUNK..file.len()).map_while(Result::ok);
        let Some(tree) = top.find(|chunk| chunk.tag == *b"tree") else { return Ok(Self::default()) };
        let count = tree.head::<0x14>(file)?.be_u32_at(0x10)? as usize;
        let (mut nodes, mut spans) =
            (Vec::new(), vec![Span::new(SpanKind::Structure, "tree", tree.offset, 0x14)]);
        for chunk in chunks(file, tree.offset + TREE_HEADER..tree.end).take(count) {
            let chunk = chunk?;
            if chunk.tag != *b"attr" {
                return Err(Error::damaged(chunk.offset, "the node tree holds something that is not a node"));
            }
            nodes.push(TreeNode::parse(&chunk.head(file)?)?);
            spans.push(Span::new(SpanKind::Structure, "attr", chunk.offset, NODE as u64));
        }
        if nodes.len() < count {
            return Err(Error::damaged(
                tree.offset,
                format!("the tree has {} of its {count} nodes", nodes.len()),
            ));
        }
        Ok(Self { is_linked: are_linked(&nodes), nodes, spans })
    }

    /// The parent of a node; `None` for the root, and for every node of a flat list.
    pub fn parent(&self, index: usize) -> Option<usize> {
        Some(self.nodes[index].parent).filter(|&parent| self.is_linked && parent != index)
    }
}

impl TreeNode {
    fn parse(record: &[u8; NODE]) -> Result<Self> {
        Ok(Self {
            name: NodeName::at(record, 0x10)?,
            object: record.be_u32_at(0x34)?.into(),
            parent: record.be_u32_at(0x3C)? as usize,
            children: record.be_u16_at(0x40)?,
            transform: Transform {
                translation: floats(record, 0x50)?,
                rotation: floats(record, 0x60)?,
                scale: floats(record, 0x70)?,
            },
        })
    }
}

fn are_linked(nodes: &[TreeNode]) -> bool {
    let (mut children, mut pending) = (vec![Vec::new(); nodes.len()], Vec::new());
    for (index, node) in nodes.iter().enumerate() {
        let Some(siblings) = children.get_mut(node.parent) else { return false };
        if node.parent == index { &mut pending } else { siblings }.push(index);
    }
    let (has_one_root, mut agreeing) = (pending.len() == 1, 0);
    while let Some(index) = pending.pop() {
        agreeing += usize::from(children[index].len() == usize::from(nodes[index].children));
        pending.extend(&children[index]);
    }
    has_one_root && agreeing == nodes.len()
}
