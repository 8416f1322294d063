//! Times each shape at two sizes. A validator that is linear takes the same time for a byte at both.

use anyhow::{Result, ensure};
use clap::Parser;
use spvgate::admission::Request;
use spvgate::{Api, Outcome, Report, Undecided};
use spvgate_bench::shapes::{self, Shape};
use spvgate_bench::{contenders, least_seconds};

/// Fails if the cost of a byte more than doubles when a module grows tenfold.
#[derive(Parser)]
struct Arguments {
    /// Time only the shapes whose names contain this.
    #[arg(default_value = "")]
    only: String,
    /// Admit each shape for a device, in place of validating it.
    #[arg(long)]
    admit: bool,
    /// Cargo passes this.
    #[arg(long, hide = true)]
    bench: bool,
}

/// The module's bytes, the seconds that it takes, and the report.
fn measure(shape: Shape, count: usize, admits: bool) -> Result<(f64, f64, Report)> {
    let (words, options) = shape(count).assemble()?;
    let (mut validator, device) = (spvgate_alloc::Validator::new(), contenders::roomy_device(options.env));
    let request = if options.env.api() == Api::Vulkan { Request::for_device(&device) } else { Request::new(options) };
    let mut run = || match admits {
        true => validator.admit_with(bytemuck::cast_slice(&words), &request, |_| ()).0,
        false => validator.validate(&words, &options),
    };
    let report = run();
    // A reflection can be far larger than its module. The work budget then ends it, and that too must be quick.
    if !admits || report.outcome != Outcome::Undecided(Undecided::BudgetSpent) {
        report.result()?;
    }
    Ok((size_of_val(words.as_slice()) as f64, least_seconds(|| _ = std::hint::black_box(run())), report))
}

fn main() -> Result<()> {
    let (Arguments { only, admit, .. }, mut worst) = (Arguments::parse(), 0.0f64);
    println!("| Shape | KB | MB/s | Growth | Scratch / size |\n|---|--:|--:|--:|--:|");
    for (name, shape) in shapes::all().filter(|(name, _)| name.contains(&only)) {
        let measure = |count| measure(shape, count, admit).map_err(|error| error.context(name));
        let ((small_bytes, small_seconds, _), (bytes, seconds, report)) = (measure(1_000)?, measure(10_000)?);
        let growth = seconds / bytes / (small_seconds / small_bytes);
        println!(
            "| {name}{} | {:.0} | {:.0} | {growth:.1} | {:.1} |",
            if report.is_valid() { "" } else { " (budget spent)" },
            bytes / 1e3,
            bytes / 1e6 / seconds,
            report.scratch_used as f64 / bytes
        );
        worst = worst.max(growth);
    }
    ensure!(worst <= 2.0, "the cost of a byte grew {worst:.1} times");
    Ok(())
}
