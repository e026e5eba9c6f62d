//! Throughput for each kind of output, at four sizes: `cargo bench -p skill-token-saver`.

#[path = "../tests/saver/samples.rs"]
mod samples;

use std::time::Duration;

use criterion::{BenchmarkId, Criterion, SamplingMode, Throughput};

const SIZES: [(&str, usize); 4] = [("1 KB", 1_000), ("50 KB", 50_000), ("500 KB", 500_000), ("20 MB", 20_000_000)];

fn main() {
    let brief = Criterion::default().sample_size(10).warm_up_time(Duration::from_millis(100));
    let mut criterion = brief.measurement_time(Duration::from_millis(400)).configure_from_args();
    for sample in samples::SAMPLES {
        let mut group = criterion.benchmark_group(format!("{} ({})", sample.strategy, sample.command));
        group.sampling_mode(SamplingMode::Flat);
        for (name, bytes) in SIZES {
            let text = sample.text(bytes);
            group.throughput(Throughput::BytesDecimal(text.len() as u64));
            group.bench_function(BenchmarkId::from_parameter(name), |bencher| bencher.iter(|| sample.compress(&text)));
        }
    }
    criterion.final_summary();
}
