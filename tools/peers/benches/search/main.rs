//! Indexing and searching beside tantivy and the `bm25` crate: `cargo bench --manifest-path tools/peers/Cargo.toml`.
//!
//! | Variable | Meaning | Default |
//! |---|---|---|
//! | `SKILLS` | A folder of skills | Generated skills |
//! | `COUNTS` | Catalog sizes, separated by commas. The folder is thinned or repeated to fit | Its size, or `124,6560` |
//! | `QUERIES` | A file of queries, one a line | Words drawn from the skills |
//!
//! Every engine starts from text in memory and may use all cores to index. A `query` time is for the whole list of
//! queries, on one thread; its throughput is queries a second.

mod catalog;
mod engines;

use std::hint::black_box;
use std::time::Duration;

use criterion::{BenchmarkId, Criterion, SamplingMode, Throughput, criterion_group, criterion_main};
use skill_core::Library;

use engines::{Bm25, Engine, Ours, Tantivy};

/// The `bm25` crate takes minutes to index more than this.
const MOST_FOR_BM25: usize = 10_000;

fn search(criterion: &mut Criterion) {
    for library in catalog::libraries() {
        let queries = catalog::queries(&library);
        time::<Ours>(criterion, &library, &queries);
        time::<Tantivy>(criterion, &library, &queries);
        if library.len() <= MOST_FOR_BM25 {
            time::<Bm25>(criterion, &library, &queries);
        }
    }
}

fn time<E: Engine>(criterion: &mut Criterion, library: &Library, queries: &[String]) {
    let id = BenchmarkId::new(E::NAME, library.len());
    let mut indexing = criterion.benchmark_group("index");
    indexing.sampling_mode(SamplingMode::Flat);
    indexing.bench_function(id.clone(), |bencher| bencher.iter(|| E::index(library)));
    indexing.finish();

    let mut engine = None;
    let mut querying = criterion.benchmark_group("query");
    querying.sampling_mode(SamplingMode::Flat).throughput(Throughput::Elements(queries.len() as u64));
    querying.bench_function(id, |bencher| {
        let engine = engine.get_or_insert_with(|| E::index(library));
        assert!(queries.iter().any(|query| engine.top_five(query) > 0), "{} finds nothing", E::NAME);
        bencher.iter(|| queries.iter().map(|query| engine.top_five(black_box(query))).sum::<usize>());
    });
    querying.finish();
}

criterion_group! {
    name = benches;
    config = Criterion::default().sample_size(10).warm_up_time(Duration::from_secs(1)).measurement_time(Duration::from_secs(2));
    targets = search
}
criterion_main!(benches);
