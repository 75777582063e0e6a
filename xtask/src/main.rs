//! Project tasks: the reproduction, the benchmarks and the README's pictures.

#[cfg(feature = "readers")]
mod bench;
#[cfg(feature = "readers")]
mod pictures;
mod reproduce;

use clap::Parser;

#[derive(Debug, Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    Reproduce(reproduce::Args),
    #[cfg(feature = "readers")]
    Bench(bench::Args),
    #[cfg(feature = "readers")]
    Pictures(pictures::Args),
    #[cfg(feature = "readers")]
    #[command(hide = true)]
    Measure(bench::Measure),
    #[cfg(feature = "readers")]
    #[command(hide = true)]
    SolveOnce(bench::SolveOnce),
}

fn main() -> anyhow::Result<()> {
    match Task::parse() {
        Task::Reproduce(args) => args.run(),
        #[cfg(feature = "readers")]
        Task::Bench(args) => args.run(),
        #[cfg(feature = "readers")]
        Task::Pictures(args) => args.run(),
        #[cfg(feature = "readers")]
        Task::Measure(measure) => measure.run(),
        #[cfg(feature = "readers")]
        Task::SolveOnce(solve) => solve.run(),
    }
}
