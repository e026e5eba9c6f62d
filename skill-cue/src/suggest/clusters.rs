//! Dividing points into clusters of points that lie near one another.
//!
//! Ward's method makes a first division: it keeps joining the two clusters that are nearest, and needs no random start.
//! Its time grows with the square of the points, so it gets a sample. Then k-means places all the points: it moves each
//! to the cluster whose centre is nearest, works the centres out again, and repeats.

/// The most points that Ward's method is given.
const MAX_SAMPLE: usize = 800;
/// After this many rounds of k-means, only a few points on the borders still move.
const MAX_ROUNDS: usize = 12;

/// A vector of length 1, or of none, as the dimensions that are not zero and their values.
pub(super) struct Point(Vec<(usize, f32)>);

impl Point {
    pub(super) fn unit(entries: impl Iterator<Item = (usize, f32)>) -> Self {
        let entries: Vec<_> = entries.collect();
        let length = entries.iter().map(|(_, value)| value * value).sum::<f32>().sqrt();
        let scaled = entries.into_iter().map(|(dimension, value)| (dimension, value / length));
        Self(scaled.filter(|(_, value)| value.is_normal()).collect())
    }

    pub(super) fn entries(&self) -> impl Iterator<Item = (usize, f32)> {
        self.0.iter().copied()
    }
}

/// Up to `count` clusters, none empty, each as the positions of its members among `points`.
pub(super) fn find(points: &[Point], count: usize) -> Vec<Vec<usize>> {
    let size = points.len().min(MAX_SAMPLE);
    let sample: Vec<_> = (0..size).map(|at| at * points.len() / size).collect();
    let mut clusters = join_nearest(points, &sample, count);
    for _ in 0..MAX_ROUNDS {
        let centres = Centres::of(&clusters, points);
        let mut next = vec![Vec::new(); clusters.len()];
        for (at, point) in points.iter().enumerate() {
            let cosines = centres.cosines(point).into_iter().enumerate();
            let nearest = cosines.max_by(|a, b| a.1.total_cmp(&b.1)).map_or(0, |(cluster, _)| cluster);
            next[nearest].push(at);
        }
        next.retain(|members| !members.is_empty());
        if std::mem::replace(&mut clusters, next) == clusters {
            break;
        }
    }
    clusters
}

/// Ward's method, on the points at the positions in `sample`.
fn join_nearest(points: &[Point], sample: &[usize], count: usize) -> Vec<Vec<usize>> {
    let mut clusters: Vec<_> = sample.iter().map(|&at| vec![at]).collect();
    let each_alone = Centres::of(&clusters, points);
    let mut distances = Vec::new();
    for (row, &at) in sample.iter().enumerate() {
        let to_later_points = each_alone.cosines(&points[at]).into_iter().skip(row + 1);
        distances.extend(to_later_points.map(|cosine| (2.0 - 2.0 * cosine).max(0.0).sqrt()));
    }
    // Each step joins two clusters into a new one, which gets the next number.
    let joins = kodama::linkage(&mut distances, sample.len(), kodama::Method::Ward);
    for step in joins.steps().iter().take(sample.len().saturating_sub(count)) {
        let joined = [step.cluster1, step.cluster2].map(|part| std::mem::take(&mut clusters[part])).concat();
        clusters.push(joined);
    }
    clusters.retain(|members| !members.is_empty());
    clusters
}

/// The directions of some clusters. Each dimension has a row with one value for each cluster, so that a point is
/// compared with all of them in one pass. A row is empty if no cluster has that dimension.
struct Centres {
    rows: Vec<Vec<f32>>,
    lengths: Vec<f32>,
}

impl Centres {
    fn of(clusters: &[Vec<usize>], points: &[Point]) -> Self {
        let mut rows: Vec<Vec<f32>> = Vec::new();
        for (cluster, members) in clusters.iter().enumerate() {
            for (dimension, value) in members.iter().flat_map(|&at| points[at].entries()) {
                rows.resize(rows.len().max(dimension + 1), Vec::new());
                rows[dimension].resize(clusters.len(), 0.0);
                rows[dimension][cluster] += value;
            }
        }
        let mut squares = vec![0.0_f32; clusters.len()];
        for row in &rows {
            squares.iter_mut().zip(row).for_each(|(sum, value)| *sum += value * value);
        }
        Self { rows, lengths: squares.into_iter().map(|sum| sum.sqrt().max(f32::MIN_POSITIVE)).collect() }
    }

    fn cosines(&self, point: &Point) -> Vec<f32> {
        let mut products = vec![0.0; self.lengths.len()];
        for (row, value) in point.entries().filter_map(|(dimension, value)| Some((self.rows.get(dimension)?, value))) {
            products.iter_mut().zip(row).for_each(|(sum, centre)| *sum += centre * value);
        }
        products.iter().zip(&self.lengths).map(|(product, length)| product / length).collect()
    }
}
