//! The upper envelope of the planes `w·v` over the simplex of weights, as a graph of its vertices.
//!
//! With `d` rewards, a vertex lies on `d` facets, each of which is a plane or a side `w_k = 0` of the
//! simplex. Leaving one facet leads along an edge to a neighbour. A new plane cuts off the vertices below
//! it, and puts a vertex on each edge from one of those to one that stays. Where more than `d` facets
//! meet, several vertices coincide. The graph is joined up by the facets' numbers alone, so rounding can
//! move a vertex, but cannot leave a hole between the cells.

use foldhash::{HashMap, HashMapExt};

use super::{MOST_REWARDS, Point, dot};

/// A plane must be this far above a vertex to cut it off, as a share of the sizes of the terms there.
const RESOLUTION: f64 = 1e-11;

/// The neighbour of a corner of the simplex, along the edge that rises without end.
const ABOVE: u32 = u32::MAX;

/// Sides of the simplex are numbered by their rewards, and the planes follow.
type Facets = [u32; MOST_REWARDS];

#[derive(Debug, Clone)]
pub(super) struct Vertex {
    pub weights: Point,
    /// The envelope here.
    pub height: f64,
    /// A bound on the optimal value here.
    pub ceiling: f64,
    /// Whether a solve has shown that no policy is better here.
    pub is_settled: bool,
    /// `Σ w·|v|`, which sets the size of the rounding error of `height`.
    magnitude: f64,
    /// The plane that made it, which tells it from a later vertex in the same place of the list.
    pub plane: u32,
    is_cut: bool,
    facets: Facets,
    /// Where leaving each facet leads.
    neighbours: Facets,
}

impl Vertex {
    /// The smallest difference of values here that is more than rounding.
    pub fn resolution(&self) -> f64 {
        RESOLUTION * self.magnitude
    }

    /// How far a plane is above this vertex, or 0 if it passes through it but for rounding.
    pub fn excess(&self, totals: &Point) -> f64 {
        let excess = dot(&self.weights, totals) - self.height;
        let own = RESOLUTION * dot(&self.weights, &totals.map(f64::abs));
        if excess.abs() <= self.resolution() + own {
            0.0
        } else {
            excess
        }
    }

    fn on_plane(weights: Point, ceiling: f64, totals: &Point, plane: u32) -> Self {
        Self {
            weights,
            height: dot(&weights, totals),
            ceiling,
            is_settled: false,
            magnitude: dot(&weights, &totals.map(f64::abs)),
            plane,
            is_cut: false,
            facets: [ABOVE; MOST_REWARDS],
            neighbours: [ABOVE; MOST_REWARDS],
        }
    }
}

pub(super) struct Envelope {
    rewards: usize,
    /// The totals of each plane.
    pub planes: Vec<Point>,
    vertices: Vec<Vertex>,
    /// The places in `vertices` of those that were cut off.
    free: Vec<u32>,
}

impl Envelope {
    /// The envelope of one plane. `ceilings` has the optimal value of each reward alone.
    pub fn new(totals: Point, ceilings: &[f64]) -> Self {
        let rewards = ceilings.len();
        let corner = |k: usize| {
            let weights = std::array::from_fn(|i| f64::from(i == k));
            let mut vertex = Vertex::on_plane(weights, ceilings[k], &totals, 0);
            for i in 0..rewards {
                (vertex.facets[i], vertex.neighbours[i]) = (i as u32, i as u32);
            }
            (vertex.facets[k], vertex.neighbours[k]) = (rewards as u32, ABOVE);
            vertex
        };
        Self {
            rewards,
            planes: vec![totals],
            vertices: (0..rewards).map(corner).collect(),
            free: Vec::new(),
        }
    }

    pub fn vertex_count(&self) -> usize {
        self.vertices.len() - self.free.len()
    }

    /// Each vertex with its number.
    pub fn vertices(&self) -> impl Iterator<Item = (u32, &Vertex)> {
        (0..)
            .zip(&self.vertices)
            .filter(|(_, vertex)| !vertex.is_cut)
    }

    /// The vertex of this number, unless it has been cut off.
    pub fn get_mut(&mut self, number: u32) -> Option<&mut Vertex> {
        Some(&mut self.vertices[number as usize]).filter(|vertex| !vertex.is_cut)
    }

    /// The numbers of the planes that a vertex lies on.
    pub fn planes_at(&self, vertex: &Vertex) -> impl Iterator<Item = usize> {
        let facets = vertex.facets.into_iter().take(self.rewards);
        facets.filter_map(|facet| (facet as usize).checked_sub(self.rewards))
    }

    /// Adds a plane that is above the vertex `seed`, and returns the numbers of the new vertices.
    pub fn add(&mut self, totals: Point, seed: u32) -> Vec<u32> {
        self.planes.push(totals);
        let (cut, mut added) = (self.cut_off(&totals, seed), Vec::new());
        for &number in &cut {
            for leaving in 0..self.rewards {
                let neighbour = self.vertices[number as usize].neighbours[leaving];
                if neighbour == ABOVE || !self.vertices[neighbour as usize].is_cut {
                    added.push(self.split(number, leaving));
                }
            }
        }
        self.join(&added);
        self.free.extend(cut);
        added
    }

    /// Marks the vertices below a plane, which are connected.
    fn cut_off(&mut self, totals: &Point, seed: u32) -> Vec<u32> {
        self.vertices[seed as usize].is_cut = true;
        let (mut cut, mut done) = (vec![seed], 0);
        while let Some(&number) = cut.get(done) {
            for next in self.vertices[number as usize].neighbours {
                let vertex = self.vertices.get_mut(next as usize);
                if let Some(vertex) = vertex.filter(|it| !it.is_cut && it.excess(totals) > 0.0) {
                    vertex.is_cut = true;
                    cut.push(next);
                }
            }
            done += 1;
        }
        cut
    }

    /// Puts a vertex where the newest plane crosses an edge of a vertex that it cuts off.
    fn split(&mut self, cut: u32, leaving: usize) -> u32 {
        let plane = self.planes.len() - 1;
        let (totals, from) = (&self.planes[plane], &self.vertices[cut as usize]);
        let on_plane = |weights, ceiling| Vertex::on_plane(weights, ceiling, totals, plane as u32);
        let neighbour = from.neighbours[leaving];
        let mut vertex = match self.vertices.get(neighbour as usize) {
            None => on_plane(from.weights, from.ceiling),
            Some(kept) if kept.excess(totals) >= 0.0 => Vertex {
                plane: plane as u32,
                ..kept.clone()
            },
            Some(kept) => {
                let (above, below) = (from.excess(totals), -kept.excess(totals));
                let mean = |from: f64, kept: f64| (below * from + above * kept) / (above + below);
                // The optimal value is convex, so the same mean of two ceilings is a ceiling.
                on_plane(
                    std::array::from_fn(|k| mean(from.weights[k], kept.weights[k])),
                    mean(from.ceiling, kept.ceiling),
                )
            }
        };
        vertex.facets = from.facets;
        vertex.facets[leaving] = (self.rewards + plane) as u32;
        vertex.neighbours[leaving] = neighbour;
        let number = self.free.pop().unwrap_or(self.vertices.len() as u32);
        if let Some(kept) = self.vertices.get_mut(neighbour as usize) {
            let back = (kept.facets.iter()).position(|facet| !vertex.facets.contains(facet));
            kept.neighbours[back.expect("an edge leaves one facet")] = number;
        }
        match self.vertices.get_mut(number as usize) {
            Some(place) => *place = vertex,
            None => self.vertices.push(vertex),
        }
        number
    }

    /// Joins the new vertices by the edges that lie in the newest plane.
    fn join(&mut self, added: &[u32]) {
        let newest = (self.rewards + self.planes.len() - 1) as u32;
        let mut open = HashMap::with_capacity(added.len() * self.rewards / 2);
        for &number in added {
            let facets = self.vertices[number as usize].facets;
            for leaving in (0..self.rewards).filter(|&i| facets[i] != newest) {
                let mut edge = facets;
                edge[leaving] = ABOVE;
                edge.sort_unstable();
                if let Some((other, its_leaving)) = open.remove(&edge) {
                    self.vertices[number as usize].neighbours[leaving] = other;
                    self.vertices[other as usize].neighbours[its_leaving] = number;
                } else {
                    open.insert(edge, (number, leaving));
                }
            }
        }
        debug_assert!(
            open.is_empty(),
            "a plane crosses a polygon an even number of times"
        );
    }
}
