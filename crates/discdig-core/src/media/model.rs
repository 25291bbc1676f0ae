//! A three-dimensional scene. Space is right-handed with Y up, and front faces wind anticlockwise.

use super::Picture;

/// Nodes, and the meshes, materials and textures that they refer to by index.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Model {
    /// A forest, in any order.
    pub nodes: Vec<ModelNode>,
    /// What the nodes show.
    pub meshes: Vec<Mesh>,
    /// What the primitives are drawn with.
    pub materials: Vec<Material>,
    /// What the materials are painted with.
    pub textures: Vec<Texture>,
}

/// A named place in the scene.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ModelNode {
    /// Its name.
    pub name: String,
    /// Its parent, or `None` for a root.
    pub parent: Option<usize>,
    /// Where it stands in its parent's space.
    pub transform: Transform,
    /// What it shows.
    pub mesh: Option<usize>,
}

/// A scaling, then a rotation, then a move.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Transform {
    /// The move.
    pub translation: [f32; 3],
    /// A quaternion, as x, y, z, w. Its length does not matter.
    pub rotation: [f32; 4],
    /// The factor along each axis.
    pub scale: [f32; 3],
}

impl Default for Transform {
    fn default() -> Self {
        Self { translation: [0.0; 3], rotation: [0.0, 0.0, 0.0, 1.0], scale: [1.0; 3] }
    }
}

/// Primitives that move together.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Mesh {
    /// Its name.
    pub name: String,
    /// Its parts.
    pub primitives: Vec<Primitive>,
}

/// Triangles or lines with one material. Each further list is empty, or has an item for every position.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Primitive {
    /// What the indices make.
    pub topology: Topology,
    /// Vertex numbers.
    pub indices: Vec<u32>,
    /// The vertices.
    pub positions: Vec<[f32; 3]>,
    /// Their normals, of any length. If one has no direction, viewers work them all out.
    pub normals: Vec<[f32; 3]>,
    /// Their places on a texture, from 0 to 1 rightwards and downwards.
    pub texture_coordinates: Vec<[f32; 2]>,
    /// What it is drawn with. One with a texture applies only if there are texture coordinates.
    pub material: Option<usize>,
}

/// What the indices of a [`Primitive`] make.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Topology {
    /// Each three are a triangle.
    #[default]
    Triangles,
    /// Each two are a line.
    Lines,
}

/// A matt surface.
#[derive(Clone, Debug, PartialEq)]
pub struct Material {
    /// Its name.
    pub name: String,
    /// Linear red, green, blue and alpha from 0 to 1, by which the texture is multiplied.
    pub colour: [f32; 4],
    /// Its colour texture.
    pub texture: Option<usize>,
    /// Whether back faces are drawn too.
    pub is_double_sided: bool,
    /// Whether alpha lets through what lies behind.
    pub is_translucent: bool,
}

impl Material {
    /// An opaque, one-sided material with no texture.
    pub fn plain(name: impl Into<String>, colour: [f32; 4]) -> Self {
        Self { name: name.into(), colour, texture: None, is_double_sided: false, is_translucent: false }
    }
}

/// A picture that repeats in both directions.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Texture {
    /// Its name.
    pub name: String,
    /// Its pixels.
    pub picture: Picture,
}
