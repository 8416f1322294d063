//! Times each shape at two sizes. A validator that is linear takes the same time for a byte at both.

use anyhow::{Result, ensure};
use clap::Parser;
use spvgate_bench::least_seconds;
use spvgate_bench::shapes::{self, Shape};

/// Fails if the cost of a byte more than doubles when a module grows tenfold.
#[derive(Parser)]
struct Arguments {
    /// Time only the shapes whose names contain this.
    #[arg(default_value = "")]
    only: String,
    /// Cargo passes this.
    #[arg(long, hide = true)]
    bench: bool,
}

/// The module's bytes, the seconds that it takes, and the scratch.
fn measure(shape: Shape, count: usize) -> Result<(f64, f64, f64)> {
    let (words, options) = shape(count).assemble()?;
    let mut validator = spvgate_alloc::Validator::new();
    let report = validator.validate(&words, &options);
    report.result()?;
    let seconds = least_seconds(|| _ = std::hint::black_box(validator.validate(&words, &options)));
    Ok((size_of_val(words.as_slice()) as f64, seconds, report.scratch_used as f64))
}

fn main() -> Result<()> {
    let (only, mut worst) = (Arguments::parse().only, 0.0f64);
    println!("| Shape | KB | MB/s | Growth | Scratch / size |\n|---|--:|--:|--:|--:|");
    for (name, shape) in shapes::all().filter(|(name, _)| name.contains(&only)) {
        let measure = |count| measure(shape, count).map_err(|error| error.context(name));
        let ((small_bytes, small_seconds, _), (bytes, seconds, scratch)) = (measure(1_000)?, measure(10_000)?);
        let growth = seconds / bytes / (small_seconds / small_bytes);
        println!(
            "| {name} | {:.0} | {:.0} | {growth:.1} | {:.1} |",
            bytes / 1e3,
            bytes / 1e6 / seconds,
            scratch / bytes
        );
        worst = worst.max(growth);
    }
    ensure!(worst <= 2.0, "the cost of a byte grew {worst:.1} times");
    Ok(())
}
