//! The records of a navigation mesh. The file calls a polygon a node.

use std::ops::Range;

use discdig_core::{Cursor, Error, ReadAt, Result, Span, SpanKind, confirm, limits};

use super::geometry::{Point, Rectangle};

pub(super) const MAGIC: [u8; 4] = [0x01, 0x31, 0xF1, 0x19];
const HEADER: usize = 0x2C;
/// Real polygons have at most 48 corners.
const MOST_CORNERS: u64 = 256;

/// A number of records, and their offset.
#[derive(Clone, Copy)]
struct List {
    count: u32,
    offset: u32,
}

pub(super) struct Header {
    polygons: List,
    links: List,
    partitions: List,
    gate_table: u32,
    pub unknown_table: u32,
}

impl Header {
    pub fn parse(head: &[u8], size: u64) -> Result<Self> {
        confirm(head.len() >= HEADER && head.be_u32_at(4)? == 0 && head.be_u32_at(0x20)? == 0)?;
        let list = |field: usize, record: u64| {
            let list = List { count: head.be_u32_at(field)?, offset: head.be_u32_at(field + 12)? };
            let len = u64::from(list.count) * record;
            let fits = len == 0 || u64::from(list.offset) + len <= size;
            if fits { Ok(list) } else { Err(Error::truncated(list.offset.into(), len, size)) }
        };
        Ok(Self {
            polygons: list(0x08, 24)?,
            links: list(0x0C, 8)?,
            partitions: list(0x10, 24)?,
            gate_table: head.be_u32_at(0x24)?,
            unknown_table: head.be_u32_at(0x28)?,
        })
    }
}

pub(crate) struct Polygon {
    pub offset: usize,
    pub own_index: usize,
    /// The low byte of its own reference, which is not understood.
    pub flags: u8,
    pub exits: Vec<Exit>,
    pub corners: Vec<Point>,
    pub bounds: Option<Rectangle>,
}

/// A link as one of its polygons lists it.
pub(crate) struct Exit {
    pub link: usize,
    pub edge: usize,
    pub neighbour: usize,
}

pub(crate) struct Link {
    pub offset: usize,
    pub own_index: usize,
    pub polygons: [usize; 2],
    pub ends: [Point; 2],
    pub routes: Vec<Route>,
}

/// A step from one link, across a polygon, to another.
pub(crate) struct Route {
    pub offset: usize,
    pub far_polygon: usize,
    pub link: usize,
    pub cost: f32,
    pub gate: Option<Gate>,
}

/// A door or a lift.
#[derive(Clone, Copy)]
pub(crate) struct Gate {
    pub slot: u16,
    pub group: u16,
}

pub(crate) struct GateGroup {
    pub id: u32,
    pub slots: usize,
}

pub(crate) struct Partition {
    pub offset: usize,
    pub polygons: Vec<usize>,
    pub bounds: Rectangle,
}

pub(crate) struct NavMesh {
    pub polygons: Vec<Polygon>,
    pub links: Vec<Link>,
    pub partitions: Vec<Partition>,
    pub gates: Vec<GateGroup>,
    pub bounds: Option<Rectangle>,
    pub spans: Vec<Span>,
}

impl NavMesh {
    pub(super) fn parse(header: &Header, bytes: &[u8]) -> Result<Self> {
        let mut reader = Reader { bytes, read: 0, ranges: vec![(0..HEADER, "header")] };
        let polygons = reader.each(header.polygons, 24, "polygons", Reader::polygon)?;
        let links = reader.each(header.links, 8, "links", Reader::link)?;
        let partitions = reader.each(header.partitions, 24, "partitions", Reader::partition)?;
        let gates = if header.gate_table == 0 { Vec::new() } else { reader.gates(header.gate_table)? };
        let bounds = Rectangle::around(polygons.iter().flat_map(|polygon| &polygon.corners));
        Ok(Self { polygons, links, partitions, gates, bounds, spans: reader.spans() })
    }

    /// Those of a link's two polygons that list it, each with its first listing.
    pub fn sides(&self, link: usize) -> impl Iterator<Item = (&Polygon, &Exit)> {
        let polygons = self.links[link].polygons.into_iter().filter_map(|index| self.polygons.get(index));
        polygons
            .filter_map(move |polygon| Some((polygon, polygon.exits.iter().find(|exit| exit.link == link)?)))
    }
}

struct Reader<'a> {
    bytes: &'a [u8],
    /// Lists may share bytes, so what they add up to is bounded too.
    read: u64,
    ranges: Vec<(Range<usize>, &'static str)>,
}

fn list(fields: &mut Cursor<'_>) -> Result<List> {
    Ok(List { count: fields.be_u32()?, offset: fields.be_u32()? })
}

/// The index that a reference to a polygon or a link holds above its low byte.
fn reference(fields: &mut Cursor<'_>) -> Result<usize> {
    fields.be_u32().map(|word| (word >> 8) as usize)
}

fn point(fields: &mut Cursor<'_>) -> Result<Point> {
    let offset = fields.position() as u64;
    let point = [fields.be_f32()?, fields.be_f32()?, fields.be_f32()?];
    let is_finite = point.iter().all(|part| part.is_finite());
    if is_finite {
        Ok(point)
    } else {
        Err(Error::damaged(offset, "a point has a coordinate that is not a number"))
    }
}

impl<'a> Reader<'a> {
    /// A cursor on `len` bytes, which are noted as read.
    fn record(&mut self, offset: u32, len: usize, label: &'static str) -> Result<Cursor<'a>> {
        let offset = offset as usize;
        if len > 0 {
            self.bytes.bytes_at(offset, len)?;
            self.read += len as u64;
            limits::within("the size of the mesh's lists", self.read, 4 * self.bytes.len() as u64)?;
            self.ranges.push((offset..offset + len, label));
        }
        Ok(Cursor::at(self.bytes, offset))
    }

    fn each<T>(
        &mut self,
        list: List,
        size: usize,
        label: &'static str,
        mut read: impl FnMut(&mut Self, &mut Cursor<'a>) -> Result<T>,
    ) -> Result<Vec<T>> {
        let mut fields = self.record(list.offset, (list.count as usize).saturating_mul(size), label)?;
        (0..list.count).map(|_| read(self, &mut fields)).collect()
    }

    fn polygon(&mut self, fields: &mut Cursor<'a>) -> Result<Polygon> {
        let (offset, own) = (fields.position(), fields.be_u32()?);
        fields.skip(4)?;
        let (links, edges, shape) = (list(fields)?, fields.be_u32()?, fields.be_u32()?);
        limits::within("the number of a polygon's links", links.count.into(), 4 * MOST_CORNERS)?;
        let mut edges = self.record(edges, 8 * links.count as usize, "polygons")?;
        let exits = self.each(links, 4, "polygons", |_, link| {
            Ok(Exit {
                link: reference(link)?,
                edge: edges.be_u32()? as usize,
                neighbour: reference(&mut edges)?,
            })
        })?;
        let count = self.record(shape, 4, "corners")?.be_u32()?;
        self.bytes.bytes_at(shape as usize + 4, (count as usize).saturating_mul(12))?;
        limits::within("the number of a polygon's corners", count.into(), MOST_CORNERS)?;
        let corners =
            self.each(List { count, offset: shape + 4 }, 12, "corners", |_, fields| point(fields))?;
        let bounds = Rectangle::around(&corners);
        Ok(Polygon { offset, own_index: (own >> 8) as usize, flags: own as u8, exits, corners, bounds })
    }

    fn link(&mut self, item: &mut Cursor<'a>) -> Result<Link> {
        let own_index = reference(item)?;
        let fields = &mut self.record(item.be_u32()?, 40, "links")?;
        Ok(Link {
            offset: fields.position(),
            own_index,
            routes: self.each(list(fields)?, 16, "routes", Self::route)?,
            polygons: [reference(fields)?, reference(fields)?],
            ends: [point(fields)?, point(fields)?],
        })
    }

    fn route(&mut self, fields: &mut Cursor<'a>) -> Result<Route> {
        let (offset, far_polygon, link) = (fields.position(), reference(fields)?, reference(fields)?);
        // Many routes may point to one cost, so it is noted but not counted.
        let cost_offset = fields.be_u32()? as usize;
        let cost = self.bytes.be_f32_at(cost_offset)?;
        self.ranges.push((cost_offset..cost_offset + 4, "routes"));
        let gate = Some(Gate { slot: fields.be_u16()?, group: fields.be_u16()? });
        Ok(Route {
            offset,
            far_polygon,
            link,
            cost,
            gate: gate.filter(|gate| (gate.slot, gate.group) != (0, 0)),
        })
    }

    fn partition(&mut self, fields: &mut Cursor<'a>) -> Result<Partition> {
        let offset = fields.position();
        let polygons = self.each(list(fields)?, 4, "partitions", |_, fields| reference(fields))?;
        let (min_x, max_z, max_x, min_z) =
            (fields.be_f32()?, fields.be_f32()?, fields.be_f32()?, fields.be_f32()?);
        Ok(Partition { offset, polygons, bounds: Rectangle { min_x, min_z, max_x, max_z } })
    }

    fn gates(&mut self, table: u32) -> Result<Vec<GateGroup>> {
        let groups = list(&mut self.record(table, 8, "gates")?)?;
        self.each(groups, 12, "gates", |reader, fields| {
            let id = fields.be_u32()?;
            Ok(GateGroup { id, slots: reader.each(list(fields)?, 4, "gates", |_, slot| slot.skip(4))?.len() })
        })
    }

    /// What was read, with neighbours of one label joined.
    fn spans(mut self) -> Vec<Span> {
        self.ranges.sort_by_key(|(range, _)| range.start);
        let mut spans: Vec<Span> = Vec::new();
        for (range, label) in self.ranges {
            let (start, end) = (range.start as u64, range.end as u64);
            match spans.last_mut() {
                Some(last) if start < last.range.end || start == last.range.end && last.label == label => {
                    last.range.end = last.range.end.max(end);
                }
                Some(_) => spans.push(Span::new(SpanKind::Content, label, start, end - start)),
                None => spans.push(Span::new(SpanKind::Structure, label, start, end - start)),
            }
        }
        spans
    }
}
