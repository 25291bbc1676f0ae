//! Navigation meshes, worked out from polygons that share edges.

use super::words;

type Point = [f32; 3];

/// The polygons of a navigation mesh.
#[derive(Clone, Default)]
pub struct Floor {
    /// Each one's corners. Two that have the same edge are linked.
    pub polygons: Vec<Vec<Point>>,
    /// The polygon whose routes pass a gate, if any.
    pub door: Option<usize>,
}

struct Link {
    polygons: [usize; 2],
    edges: [usize; 2],
    ends: [Point; 2],
}

/// The file as it grows.
struct Heap(Vec<u8>);

impl Heap {
    fn put(&mut self, record: &[u32]) -> u32 {
        let offset = self.0.len() as u32;
        self.0.extend(words(record));
        offset
    }
}

fn reference(index: usize) -> u32 {
    (index as u32) << 8
}

fn bits(points: &[Point]) -> Vec<u32> {
    points.as_flattened().iter().map(|part| part.to_bits()).collect()
}

impl Link {
    fn distance(&self, other: &Self) -> f32 {
        let step = |axis: usize| {
            (self.ends[0][axis] + self.ends[1][axis] - other.ends[0][axis] - other.ends[1][axis]) / 2.0
        };
        (0..3).map(|axis| step(axis).powi(2)).sum::<f32>().sqrt()
    }
}

impl Floor {
    /// The file. Its three arrays come last: polygons, links, and a partition for each two polygons.
    pub fn to_vec(&self) -> Vec<u8> {
        let (links, mut heap, mut slots) = (self.links(), Heap(vec![0; 0x2C]), 0);
        let polygons: Vec<_> =
            (0..self.polygons.len()).flat_map(|index| self.polygon(index, &links, &mut heap)).collect();
        let items: Vec<_> = (0..links.len())
            .flat_map(|index| [reference(index), self.link(index, &links, &mut slots, &mut heap)])
            .collect();
        let partitions: Vec<_> =
            (0..self.polygons.len()).step_by(2).flat_map(|first| self.partition(first, &mut heap)).collect();
        let mut gates = 0;
        if slots > 0 {
            let values = heap.put(&vec![2; slots as usize]);
            let group = heap.put(&[1, slots, values]);
            gates = heap.put(&[1, group]);
        }
        let counts =
            [self.polygons.len(), links.len(), self.polygons.len().div_ceil(2)].map(|count| count as u32);
        let offsets = [polygons, items, partitions].map(|array| heap.put(&array));
        heap.0[..0x2C]
            .copy_from_slice(&words(&[&[0x0131_F119, 0][..], &counts, &offsets, &[0, gates, 0]].concat()));
        heap.0
    }

    fn links(&self) -> Vec<Link> {
        let edges = self.polygons.iter().enumerate().flat_map(|(polygon, corners)| {
            (0..corners.len())
                .map(move |edge| (polygon, edge, [corners[edge], corners[(edge + 1) % corners.len()]]))
        });
        let pairs = edges.clone().flat_map(|one| edges.clone().map(move |other| (one, other)));
        let shared = pairs.filter(|(one, other)| one.0 < other.0 && one.2 == [other.2[1], other.2[0]]);
        shared
            .map(|(one, other)| Link { polygons: [one.0, other.0], edges: [one.1, other.1], ends: one.2 })
            .collect()
    }

    fn polygon(&self, index: usize, links: &[Link], heap: &mut Heap) -> [u32; 6] {
        let (mut listed, mut edges) = (Vec::new(), Vec::new());
        for (number, link) in links.iter().enumerate() {
            let Some(side) = link.polygons.iter().position(|&polygon| polygon == index) else { continue };
            listed.push(reference(number));
            edges.extend([link.edges[side] as u32, reference(link.polygons[1 - side])]);
        }
        let shape = [vec![self.polygons[index].len() as u32], bits(&self.polygons[index])].concat();
        [
            reference(index) | 0xFF,
            0,
            listed.len() as u32,
            heap.put(&listed),
            heap.put(&edges),
            heap.put(&shape),
        ]
    }

    fn link(&self, index: usize, links: &[Link], slots: &mut u32, heap: &mut Heap) -> u32 {
        let (link, mut routes) = (&links[index], Vec::new());
        for (number, next) in links.iter().enumerate() {
            let (shared, far): (Vec<usize>, Vec<_>) =
                next.polygons.iter().partition(|polygon| link.polygons.contains(polygon));
            let ([shared], [far]) = (&shared[..], &far[..]) else { continue };
            let (cost, gate) =
                if self.door == Some(*shared) { (0.0, *slots << 16 | 1) } else { (link.distance(next), 0) };
            *slots += u32::from(gate != 0);
            routes.extend([reference(*far), reference(number), heap.put(&[f32::to_bits(cost)]), gate]);
        }
        let list = [routes.len() as u32 / 4, heap.put(&routes)];
        heap.put(&[&list[..], &link.polygons.map(reference), &bits(&link.ends)].concat())
    }

    fn partition(&self, first: usize, heap: &mut Heap) -> [u32; 6] {
        let members = first..self.polygons.len().min(first + 2);
        let side = |axis: usize, pick: fn(f32, f32) -> f32| {
            self.polygons[members.clone()]
                .iter()
                .flatten()
                .map(|corner| corner[axis])
                .fold(f32::NAN, pick)
                .to_bits()
        };
        let list = heap.put(&members.clone().map(reference).collect::<Vec<_>>());
        [
            members.len() as u32,
            list,
            side(0, f32::min),
            side(2, f32::max),
            side(0, f32::max),
            side(2, f32::min),
        ]
    }
}
